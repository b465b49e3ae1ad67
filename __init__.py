"""Swashline turns a terrain into a living coast."""

__version__ = "0.2.0"


def register() -> None:
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
