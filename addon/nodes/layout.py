"""Places generated nodes for an artist to read: sections left to right, each node just before those that it feeds."""

from collections import Counter, defaultdict
from typing import Any

COLUMN, ROW = 230, 24


def _height(node: Any) -> int:
    inputs = sum(4 if s.type == "VECTOR" and not s.is_linked else 1 for s in node.inputs if s.enabled)
    return ROW * (inputs + sum(s.enabled and not s.hide for s in node.outputs) + 5)


def lay_out(tree: Any, sections: dict[Any, list[Any]]) -> None:
    """`sections` lists each frame's nodes in the order that they were made. None is no frame."""
    users, used = defaultdict(list), set()
    for link in tree.links:
        users[link.from_node].append(link.to_node)
        used.add(link.from_socket)
    left, places = 0, {}
    for frame, nodes in sections.items():
        if frame and not nodes:
            tree.nodes.remove(frame)
        steps: dict[Any, int] = {}  # to the section's end
        for node in sorted(reversed(nodes), key=lambda node: node.type == "GROUP_INPUT"):
            steps[node] = 1 + max((steps.get(user, -1) for user in users[node]), default=-1)
        last = max(steps.values(), default=-2)
        pitch = 2 * COLUMN if sum(node.type == "GROUP" for node in nodes) > 4 else COLUMN  # room for their wires
        heights: Counter[int] = Counter()
        for node in nodes:
            if node.type in ("NEW_GEOMETRY", "LIGHT_PATH", "TEX_COORD", "ATTRIBUTE") or (
                frame and node.type == "GROUP_INPUT"
            ):
                for socket in node.outputs:
                    socket.hide = socket not in used
            places[node] = left + pitch * (last - steps[node]), -heights[steps[node]]
            heights[steps[node]] += _height(node)
        left += pitch * (last + 2)
    # All at once, since each assignment would have Blender go over the whole tree.
    tree.nodes.foreach_set("location", [part for node in tree.nodes for part in places.get(node, (0, 0))])
    tree.nodes.foreach_set("select", [False] * len(tree.nodes))
