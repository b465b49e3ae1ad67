"""Builds node trees from arithmetic on sockets, in labelled frames that are laid out left to right."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import bpy

from . import stamps
from .layout import lay_out

FLAT = (1.0, 1.0, 0.0)  # multiplying by this drops a vector's height

_SOCKETS = {"VALUE": "Float", "VECTOR": "Vector", "RGBA": "Color", "SHADER": "Shader", "GEOMETRY": "Geometry"}


def _is_vector(value: Any) -> bool:
    return isinstance(value, tuple) or (isinstance(value, Wire) and value.socket.type in ("VECTOR", "RGBA"))


def _new_group(name: str, kind: str) -> Any:
    group = bpy.data.node_groups.new(name, kind)
    stamps.amend(group, recipe=name)  # Blender may have numbered its name
    return group


class Wire:
    """An output socket that takes part in arithmetic."""

    def __init__(self, tree: "Tree", socket: Any) -> None:
        self.tree, self.socket = tree, socket

    def __getitem__(self, name: str | int) -> "Wire":
        """Another output of the same node."""
        outputs = [socket for socket in self.socket.node.outputs if socket.enabled]
        return Wire(self.tree, outputs[name] if isinstance(name, int) else self.socket.node.outputs[name])

    def __add__(self, other: Any) -> "Wire":
        return self.tree.math("ADD", self, other)

    def __sub__(self, other: Any) -> "Wire":
        return self.tree.math("SUBTRACT", self, other)

    def __rsub__(self, other: Any) -> "Wire":
        return self.tree.math("SUBTRACT", other, self)

    def __mul__(self, other: Any) -> "Wire":
        return self.tree.math("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> "Wire":
        return self.tree.math("DIVIDE", self, other)

    def __rtruediv__(self, other: Any) -> "Wire":
        return self.tree.math("DIVIDE", other, self)

    __radd__, __rmul__ = __add__, __mul__

    def xyz(self) -> tuple["Wire", "Wire", "Wire"]:
        parts = self.tree.node("ShaderNodeSeparateXYZ", self)
        return parts[0], parts[1], parts[2]


class Tree:
    def __init__(self, tree: Any) -> None:
        self._open(tree)

    def _open(self, tree: Any) -> None:
        self.tree = tree
        tree.nodes.clear()
        tree.pop(stamps.BUILT_FROM, None)
        self._borrowed: dict[str, Wire] = {}  # the outer wires that a part uses, by the names of its inputs
        self._sections: dict[Any, list[Any]] = {None: []}
        self._frame: Any = None
        self._inputs: dict[Any, Any] = {}

    @classmethod
    def group(cls, name: str, kind: str = "ShaderNodeTree") -> "Tree":
        return cls(_new_group(name, kind))

    @contextmanager
    def section(self, label: str) -> Iterator[None]:
        self._frame = self.tree.nodes.new("NodeFrame")
        self._frame.label = self._frame.name = label
        self._sections[self._frame] = []
        yield
        self._frame = None

    def part(self, name: str, build: Callable[..., dict[str, Wire]], *values: Any) -> Wire:
        """Put the nodes of `build(tree, *values)` in a group. Outer wires that they use become its inputs."""
        outer = vars(self).copy()
        self._open(_new_group(f"Swashline {name}", self.tree.bl_idname))
        group, borrowed = self.finish(**build(self, *values)), self._borrowed
        vars(self).update(outer)
        return self.use(group, *borrowed.values(), name=name, label=name)

    def _borrow(self, wire: Wire) -> Wire:
        name = wire.socket.node.label if wire.socket.node.type == "VALUE" else wire.socket.name
        first = self._borrowed.setdefault(name, wire)
        assert first.socket == wire.socket, f"two wires are named {name}"
        return self.input(name, _SOCKETS[wire.socket.type])

    def _new(self, kind: str) -> Any:
        node = self.tree.nodes.new(kind)
        node.parent = self._frame
        self._sections[self._frame].append(node)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, Wire):
            if value.socket.id_data != self.tree:
                value = self._borrow(value)
            elif value.socket.node.type == "GROUP_INPUT":
                value = self._group_input(value.socket.name)
            self.tree.links.new(value.socket, socket)
        elif value is None:
            return
        elif socket.type == "RGBA":
            socket.default_value = (*value, 1.0) if isinstance(value, tuple) else (value, value, value, 1.0)
        else:
            socket.default_value = (value,) * 3 if socket.type == "VECTOR" and not isinstance(value, tuple) else value

    def add(self, kind: str, *values: Any, **settings: Any) -> Any:
        """A node. Values go to its inputs in order; Capitalised_keywords by name; others are properties."""
        node = self._new(kind)
        for name, value in settings.items():
            if name[0].islower():
                setattr(node, name, value)
        for socket, value in zip([socket for socket in node.inputs if socket.enabled], values, strict=False):
            self.feed(socket, value)
        for name, value in settings.items():
            if name[0].isupper():
                self.feed(next(s for s in node.inputs if s.enabled and s.name == name.replace("_", " ")), value)
        return node

    def node(self, kind: str, *values: Any, **settings: Any) -> Wire:
        """The same, as its first output."""
        return Wire(self, next(socket for socket in self.add(kind, *values, **settings).outputs if socket.enabled))

    def use(self, group: Any, *values: Any, **settings: Any) -> Wire:
        kind = "ShaderNodeGroup" if self.tree.bl_idname == "ShaderNodeTree" else "GeometryNodeGroup"
        return self.node(kind, *values, node_tree=group, width=180, **settings)

    def value(self, name: str, number: float) -> Wire:
        wire = self.node("ShaderNodeValue", name=name, label=name)
        wire.socket.default_value = number
        return wire

    def _socket(self, name: str, side: str, kind: str) -> Any:
        """A rebuilt group keeps its sockets, and so its links."""
        known = (s for s in self.tree.interface.items_tree if s.name == name and s.in_out == side)
        return next(known, None) or self.tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")

    def input(self, name: str, kind: str = "Float", default: Any = None, tip: str = "", most: float = 1e4) -> Wire:
        socket = self._socket(name, "INPUT", kind)
        socket.description = tip
        if default is not None:
            socket.default_value = (*default, 1.0) if kind == "Color" else default
        if default is not None and kind == "Float":
            socket.min_value, socket.max_value = 0.0, most
        return self._group_input(name)

    def _group_input(self, name: str) -> Wire:
        """Each section has its own input node, so that no wire need cross the whole tree."""
        if self._frame not in self._inputs:
            self._inputs[self._frame] = self.add("NodeGroupInput")
        return Wire(self, self._inputs[self._frame].outputs[name])

    def finish(self, **outputs: Wire) -> Any:
        with self.section("Output") if len(self._sections) > 1 else nullcontext():
            node = self.add("NodeGroupOutput") if outputs else None
        for name, wire in outputs.items():
            label = name.replace("_", " ")
            self._socket(label, "OUTPUT", _SOCKETS[wire.socket.type])
            self.feed(node.inputs[label], wire)  # type: ignore[union-attr]
        lay_out(self.tree, self._sections)
        if not self.tree.is_embedded_data:
            stamps.stamp(self.tree)
        return self.tree

    def math(self, operation: str, *values: Any) -> Wire:
        kind = "ShaderNodeVectorMath" if any(map(_is_vector, values)) else "ShaderNodeMath"
        return self.node(kind, *values, operation=operation)

    def vector(self, x: Any = 0.0, y: Any = 0.0, z: Any = 0.0) -> Wire:
        return self.node("ShaderNodeCombineXYZ", x, y, z)

    def remap(self, value: Any, low: Any, high: Any, start: Any = 0.0, end: Any = 1.0) -> Wire:
        return self.node("ShaderNodeMapRange", value, low, high, start, end)

    def ramp(self, value: Any, low: Any, high: Any, start: Any = 0.0, end: Any = 1.0) -> Wire:
        return self.node("ShaderNodeMapRange", value, low, high, start, end, interpolation_type="SMOOTHSTEP")

    def mix(self, start: Any, end: Any, share: Any) -> Wire:
        if isinstance(start, Wire) and start.socket.type == "SHADER":
            return self.node("ShaderNodeMixShader", share, start, end)
        kind = "VECTOR" if _is_vector(start) or _is_vector(end) else "FLOAT"
        return self.node("ShaderNodeMix", share, start, end, data_type=kind)

    def noise(self, place: Any, scale: Any, detail: float = 2.0, roughness: float = 0.55, flat: bool = False) -> Wire:
        dimensions = "2D" if flat else "3D"
        return self.node(
            "ShaderNodeTexNoise", place, noise_dimensions=dimensions, Scale=scale, Detail=detail, Roughness=roughness
        )

    def attribute(self, name: str, kind: str = "FLOAT") -> Wire:
        if self.tree.bl_idname == "ShaderNodeTree":
            return self.node("ShaderNodeAttribute", attribute_name=name, label=name)[2 if kind == "FLOAT" else 1]
        return self.node("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def store(self, geometry: Wire, name: str, value: Wire, where: Wire | None = None) -> Wire:
        kind = "FLOAT_VECTOR" if _is_vector(value) else "FLOAT"
        return self.node("GeometryNodeStoreNamedAttribute", geometry, where, data_type=kind, Name=name, Value=value)

    def capture(self, geometry: Wire, **fields: Wire) -> Wire:
        """Evaluate several fields in one pass, so that what they share is computed once."""
        node = self.add("GeometryNodeCaptureAttribute", geometry)
        for name, field in fields.items():
            node.capture_items.new("VECTOR" if _is_vector(field) else "FLOAT", name)
            self.feed(node.inputs[name], field)
        return Wire(self, node.outputs[0])

    def join(self, *parts: Wire) -> Wire:
        joined = self.node("GeometryNodeJoinGeometry")
        for part in reversed(parts):  # the last link made is joined first
            self.feed(joined.socket.node.inputs[0], part)
        return joined

    def switch(self, condition: Any, otherwise: Wire | None, chosen: Wire) -> Wire:
        """Only the side that is chosen is computed."""
        kind = {"VALUE": "FLOAT", "RGBA": "VECTOR"}.get(chosen.socket.type, chosen.socket.type)
        return self.node("GeometryNodeSwitch", condition, otherwise, chosen, input_type=kind)


def new_material(name: str) -> tuple[Any, Tree]:
    material = bpy.data.materials.new(name)
    if not material.node_tree:
        material.use_nodes = True
    return material, Tree(material.node_tree)
