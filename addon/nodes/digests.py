"""A digest of what a node tree does. It ignores layout, and what differs between versions of Blender."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any

import bpy

_UNSEEN = ("active_index", "is_active_output", "input_type")  # the last follows from the links, and its default moved
FOAM_AMOUNT = "Foam Amount"  # the Value node that Swashline drives from the Look's input of that name
FOLLOWED = f'nodes["{FOAM_AMOUNT}"].outputs[0].default_value'
_factory: dict[tuple[str, str], dict[str, Any]] = {}


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(f"{value:.5g}") + 0.0
    return value if isinstance(value, int | str) else [_plain(item) for item in value]


def _socket_key(socket: Any) -> str:
    """A group's sockets are numbered by their history, and Blender's own are sometimes renamed."""
    return socket.name if socket.node.type in ("GROUP", "GROUP_INPUT", "GROUP_OUTPUT") else socket.identifier


def is_named_value(node: Any) -> bool:
    """Whether Swashline sets it."""
    return bool(node.type == "VALUE" and node.name == node.label)


def _options(node: Any) -> dict[str, Any]:
    common = bpy.types.Node.bl_rna.properties
    own = (prop for prop in node.bl_rna.properties if prop.identifier not in common and prop.identifier not in _UNSEEN)
    return {p.identifier: _plain(getattr(node, p.identifier)) for p in own if p.type not in ("POINTER", "COLLECTION")}


def _values(sockets: Iterable[Any]) -> dict[str, Any]:
    found = {socket: getattr(socket, "default_value", None) for socket in sockets}
    return {
        f"<{_socket_key(socket)}": _plain(value)
        for socket, value in found.items()
        if value is not None and not isinstance(value, bpy.types.ID)
    }


def _as_new(node: Any) -> dict[str, Any]:
    """Only departures from a new node count, since a later Blender adds options and sockets."""
    if node.type == "GROUP":
        items = node.node_tree.interface.items_tree if node.node_tree else ()
        return {
            f"<{item.name}": _plain(value)
            for item in items
            if isinstance(value := getattr(item, "default_value", None), float)
        }
    key = node.id_data.bl_idname, node.bl_idname
    if key not in _factory:
        scratch = bpy.data.node_groups.new(".Swashline Scratch", key[0])
        new = scratch.nodes.new(key[1]) if node.bl_idname != "NodeUndefined" else None
        _factory[key] = _options(new) | _values(new.inputs) if new else {}
        bpy.data.node_groups.remove(scratch)
    return _factory[key]


def _facts(node: Any, linked: set[Any], with_values: bool) -> str:
    found, usual = _options(node), _as_new(node)
    if with_values:
        found |= _values(socket for socket in node.inputs if socket.enabled and socket not in linked)
        if node.type == "VALUE" and not is_named_value(node):
            found |= _values(node.outputs)
    changed = sorted(f"{name}={value}" for name, value in found.items() if value != usual.get(name))
    return f"{node.bl_idname} {node.label} {node.mute} {changed}"


def digest(tree: Any, name_of: Callable[[Any], str], outline: bool = False) -> str:
    """An `outline` is for a tree that is built from data: its values do not count, nor how many waves it has."""
    linked = {link.to_socket for link in tree.links}
    facts = {node: _facts(node, linked, not outline) for node in tree.nodes}
    for node in facts:
        facts[node] += name_of(node.node_tree) if node.type == "GROUP" and node.node_tree else ""
    places = facts if outline else {node: str(number) for number, node in enumerate(facts)}
    lines = [f"{places[node]} {text}" for node, text in facts.items()]
    lines += [
        f"{places[link.from_node]} {_socket_key(link.from_socket)} {places[link.to_node]} "
        f"{_socket_key(link.to_socket)} {link.is_muted}"
        for link in tree.links
    ]
    lines += [f"{item.name} {getattr(item, 'in_out', '')}" for item in tree.interface.items_tree]
    if (animation := tree.animation_data) and not outline:
        lines += ["keyframes"] * bool(animation.action) + [
            c.data_path for c in animation.drivers if c.data_path != FOLLOWED
        ]
    once = {line for line in lines if outline and ("Three Waves" in line or "Cascade" in line)}
    return hashlib.sha256(
        "\n".join(sorted([*once, *(line for line in lines if line not in once)])).encode()
    ).hexdigest()[:12]
