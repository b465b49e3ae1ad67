"""Takes out of the water's mesh the wall that would join a river at its lip to the pool below."""

from typing import Any

from ...kernels.whitewater.falls import STEEP
from .builder import FLAT, Tree
from .shared import shared

WALL_SLOPE = "Wall Slope"  # the Value node for how steep such a wall is. It is 0 where there are no falls


@shared("Swashline Cliff Cut")
def cliff_cut(name: str) -> Any:
    tree = Tree.group(name, "GeometryNodeTree")
    mesh, slope, ends = (
        tree.input("Mesh", "Geometry"),
        tree.input("Slope"),
        tree.node("GeometryNodeInputMeshEdgeVertices"),
    )
    rest = tree.attribute("rest", "FLOAT_VECTOR")
    first, second = (
        tree.node("GeometryNodeFieldAtIndex", data_type="FLOAT_VECTOR", Index=ends[n], Value=rest) for n in (0, 1)
    )
    run = tree.math("LENGTH", (first - second) * FLAT)
    water, bed = (tree.math("ABSOLUTE", step.xyz()[2]) for step in (ends[2] - ends[3], first - second))
    # The face of a wave may be as steep, but not the ground under it.
    is_wall = tree.math("GREATER_THAN", water, run * slope) * tree.math("GREATER_THAN", bed, run * float(STEEP))
    cut = tree.node("GeometryNodeDeleteGeometry", mesh, is_wall, domain="EDGE", mode="EDGE_FACE")
    return tree.finish(Mesh=tree.switch(tree.math("GREATER_THAN", slope, 0), mesh, cut))
