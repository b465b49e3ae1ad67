"""Replaces the groups of an earlier release with this one's, round those that the artist has edited."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

import bpy

from . import stamps
from .digests import is_named_value
from .modifier import set_numbers
from .rewiring import group_nodes, local_trees, repoint_all
from .shared import afresh


def _children(tree: Any) -> list[Any]:
    groups = dict.fromkeys(node.node_tree for node in group_nodes(tree))
    return [group for group in groups if stamps.is_ours(group)]


def family(root: Any) -> list[Any]:
    """A group and Swashline's groups within it. Those built from data have their own way of upgrading."""
    inner = (child for child in _children(root) if stamps.recipe_of(child) not in stamps.FROM_DATA)
    return list(dict.fromkeys([root, *(group for child in inner for group in family(child))]))


def _sockets(nodes: Iterable[Any], only_linked: bool) -> set[tuple[str, bool]]:
    sockets = (socket for node in nodes for socket in (*node.inputs, *node.outputs))
    return {(socket.name, socket.is_output) for socket in sockets if socket.is_linked or not only_linked}


def _interchangeable(old_parent: Any, new_parent: Any, old: Any, new: Any) -> bool:
    """Whether each parent finds, on the other's child, every socket that it links to."""
    ours = [node for node in group_nodes(old_parent) if node.node_tree == old]
    theirs = [node for node in group_nodes(new_parent) if node.node_tree == new] if new_parent else []
    if not theirs:
        offered = {(item.name, item.in_out == "OUTPUT") for item in new.interface.items_tree} if new else set()
        return bool(new) and _sockets(ours, True) <= offered
    return _sockets(ours, True) <= _sockets(theirs, False) and _sockets(theirs, True) <= _sockets(ours, False)


def _to_replace(newer: dict[Any, Any], edited: set[Any]) -> set[Any]:
    """A parent and a child whose sockets have changed go together or not at all."""
    tied = [
        {parent, child}
        for parent in newer
        for child in _children(parent)
        if child in newer and not _interchangeable(parent, newer[parent], child, newer[child])
    ]
    differing = {old for old, new in newer.items() if not new or stamps.digest_of(old) != stamps.digest_of(new)}
    chosen = differing.union(*tied) - edited
    while torn := [pair for pair in tied if len(pair & chosen) == 1]:
        chosen -= set().union(*torn)
    return chosen


def _carry_over(old: Any, new: Any) -> None:
    """The named Value nodes, and the objects and materials that it points to."""
    set_numbers(new, {node.name: node.outputs[0].default_value for node in old.nodes if is_named_value(node)})
    blocks = {
        (node.bl_idname, socket.name): value
        for node in old.nodes
        for socket in node.inputs
        if isinstance(value := getattr(socket, "default_value", None), bpy.types.ID)
    }
    for node in new.nodes:
        for socket in node.inputs:
            if (node.bl_idname, socket.name) in blocks:
                socket.default_value = blocks[node.bl_idname, socket.name]


def _remove_unused(groups: Iterable[Any]) -> None:
    left = set(groups)
    while unused := {group for group in left if not group.users}:
        left -= unused
        bpy.data.batch_remove(unused)


def keep_as_the_artists(group: Any) -> None:
    """It stays in the file under a name of its own, and Swashline never touches it again."""
    group.name, group.use_fake_user = f"{stamps.recipe_of(group)} (edited)", True
    group.pop(stamps.KEY, None)


def _swap_in(old: Any, new: Any, users: list[Any]) -> None:
    _carry_over(old, new)
    repoint_all(users, old, new)
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            if modifier.type == "NODES" and modifier.node_group == old and not item.library:
                modifier.node_group = new
    name, old.name = old.name, f"{old.name} (replaced)"
    new.name, new.use_fake_user, old.use_fake_user = name, old.use_fake_user, False


def _mark_kept(old: Any, new: Any, edited: bool) -> None:
    newest = stamps.digest_of(new) if new else "none"
    if newest == stamps.digest_of(old):
        stamps.stamp(old)
    else:
        behind = newest != stamps.stamp_of(old).digest
        stamps.amend(old, build=stamps.this_build(), newest=newest if behind else "", edited=edited)


def upgrade_group(root: Any, build: Callable[[], Any], forced: Collection[Any] = ()) -> None:
    """`build` makes this release's `root`. `forced` groups are replaced though edited, and are kept aside."""
    members = family(root) if stamps.is_ours(root) else []
    if not set(forced) & set(members) and all(map(stamps.is_checked, members)):
        return
    before = set(bpy.data.node_groups)
    with afresh():
        fresh = build()
    made = set(bpy.data.node_groups) - before
    by_recipe = {stamps.recipe_of(group): group for group in family(fresh)}
    newer = {old: by_recipe.get(stamps.recipe_of(old)) for old in members} | {root: fresh}
    edited = {old for old in members if old not in forced and stamps.is_edited(old)}
    replaced = _to_replace(newer, edited)

    for old in set(members) - replaced:
        _mark_kept(old, newer[old], old in edited or old in forced)
        repoint_all(made, newer[old], old)
    for old in set(_children(root)) - set(members):  # built from data
        for new in _children(fresh):
            if stamps.recipe_of(new) == stamps.recipe_of(old):
                repoint_all(made, new, old)
    users = [tree for tree in local_trees() if tree not in replaced]
    for old in replaced:
        if newer[old]:
            _swap_in(old, newer[old], users)
    for old in replaced & set(forced):
        keep_as_the_artists(old)
    _remove_unused(made | replaced)


def upgrade_from_data(group: Any, rebuild: Callable[[], object], forced: Collection[Any] = ()) -> None:
    """For a group that `rebuild` builds in place."""
    if not stamps.is_ours(group):
        return
    members = [group, *(child for child in _children(group) if stamps.recipe_of(child) in stamps.FROM_DATA)]
    if group in forced:
        keep_as_the_artists(group.copy())
    elif all(map(stamps.is_checked, members)):
        return
    elif any(map(stamps.is_edited, members)):
        for member in members:
            stamps.amend(member, build=stamps.this_build(), newest=stamps.this_build(), edited=member == group)
        return
    before = [child for child in _children(group) if child not in members]
    rebuild()
    _remove_unused(before)
