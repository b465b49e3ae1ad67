"""Gives a group node another group, and keeps its values, links and animation by their sockets' names."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..reading.animation import all_curves


def group_nodes(tree: Any) -> list[Any]:
    return [node for node in tree.nodes if node.type == "GROUP" and node.node_tree]


def local_trees() -> list[Any]:
    owners = (*bpy.data.materials, *bpy.data.worlds, *bpy.data.lights)
    trees = (*bpy.data.node_groups, *(owner.node_tree for owner in owners if owner.node_tree))
    return [tree for tree in trees if not tree.library]


def _curves(node: Any) -> list[tuple[Any, str]]:
    """The keyframes and drivers of its inputs, which Blender keeps by the input's number."""
    tree = node.id_data
    paths = {f"{socket.path_from_id()}.default_value": socket.name for socket in node.inputs}
    curves = [*all_curves(tree), *(tree.animation_data.drivers if tree.animation_data else ())]
    return [(curve, paths[curve.data_path]) for curve in curves if curve.data_path in paths]


def _copied(value: Any) -> Any:
    return value if isinstance(value, int | float | str | bpy.types.ID) else value[:]


def _repoint(node: Any, group: Any) -> None:
    links = node.id_data.links
    values = {s.name: _copied(s.default_value) for s in node.inputs if getattr(s, "default_value", None) is not None}
    incoming = [(link.from_socket, link.to_socket.name, link.is_muted) for link in links if link.to_node == node]
    outgoing = [(link.from_socket.name, link.to_socket, link.is_muted) for link in links if link.from_node == node]
    for link in [link for link in links if node in (link.from_node, link.to_node)]:
        links.remove(link)
    kinds = {socket.name: socket.type for socket in node.inputs}
    node.node_tree = None  # or Blender would match the sockets by number
    node.node_tree = group
    for socket in node.inputs:
        if socket.name in values and socket.type == kinds[socket.name]:
            socket.default_value = values[socket.name]
    for source, name, muted in incoming:
        if name in node.inputs:
            links.new(source, node.inputs[name]).is_muted = muted
    for name, target, muted in outgoing:
        if name in node.outputs:
            links.new(node.outputs[name], target).is_muted = muted


def repoint_all(trees: Iterable[Any], old: Any, new: Any) -> None:
    nodes = [node for tree in trees for node in group_nodes(tree) if node.node_tree == old]
    curves = [(node, curve, name) for node in nodes for curve, name in _curves(node)]
    for _, curve, name in curves:  # Blender frees the curves of a socket that goes
        curve.data_path = f'["{name}"]'
    for node in nodes:
        _repoint(node, new)
    for node, curve, name in curves:
        if name in node.inputs:
            curve.data_path = f"{node.inputs[name].path_from_id()}.default_value"
