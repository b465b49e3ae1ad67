"""A modifier that leaves out a terrain's flat sea, so that a seabed can take its place."""

from typing import Any

from .builder import Tree


def build_flat_sea(level: float, within: float) -> Any:
    """Both are in the terrain's own space. Flat ground that does not reach the mesh's edge is kept."""
    tree = Tree.group("Swashline Flat Sea", "GeometryNodeTree")
    tree.tree.is_modifier, mesh = True, tree.input("Geometry", "Geometry")
    with tree.section("Faces at sea level"):
        height = tree.node("GeometryNodeInputPosition").xyz()[2]
        is_level = tree.math("COMPARE", height, tree.value("Level", level), tree.value("Within", within))
        mesh = tree.capture(
            mesh, Level=is_level, Rim=tree.math("LESS_THAN", tree.node("GeometryNodeInputMeshEdgeNeighbors"), 2)
        )
        flat = tree.node(
            "GeometryNodeSeparateGeometry", mesh, tree.math("GREATER_THAN", mesh["Level"], 0.999), domain="FACE"
        )
    with tree.section("That are joined to the edge"):
        touches = tree.node("GeometryNodeAccumulateField", mesh["Rim"], tree.node("GeometryNodeInputMeshIsland"))[
            "Total"
        ]
        inland = tree.node("GeometryNodeDeleteGeometry", flat, tree.math("GREATER_THAN", touches, 0))
    return tree.finish(Geometry=tree.join(flat["Inverted"], inland))
