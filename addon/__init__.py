"""Everything that touches Blender. Importing and enabling it loads no Numba."""

import os

import bpy

from ..kernels.compute.code_cache import CACHE_VARIABLE
from .runtime import handlers, precompile
from .runtime.baking import stop_all
from .runtime.query import sample_water
from .runtime.worker import IS_EXTENSION, PACKAGE
from .settings import properties
from .ui import bake_operators, export_operators, gizmos, map_operators, operators, panels, start_operators

__all__ = ["register", "sample_water", "unregister"]

_CLASSES = (
    *properties.CLASSES,
    *operators.CLASSES,
    *bake_operators.CLASSES,
    *map_operators.CLASSES,
    *export_operators.CLASSES,
    *start_operators.CLASSES,
    *panels.CLASSES,
    gizmos.Handles,
)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(_CLASSES)


def register() -> None:
    if IS_EXTENSION:
        os.environ.setdefault(CACHE_VARIABLE, bpy.utils.extension_path_user(PACKAGE, path="cache"))
    _register_classes()
    for part in (properties, handlers, panels):
        part.attach()


def unregister() -> None:
    stop_all()
    precompile.stop()
    for part in (panels, handlers, properties):
        part.detach()
    _unregister_classes()
