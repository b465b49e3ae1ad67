"""Modifiers that give a water and its effects the attributes that Alembic and USD can carry."""

from collections.abc import Iterable
from typing import Any

from .builder import Tree, Wire

CARRIED = {"position", "velocity", "radius", "custom_normal", "sharp_face", "foam", "depth", "tracer"}


def _copy(source: Any, names: Iterable[str]) -> tuple[Tree, Wire]:
    tree = Tree.group("Swashline Export", "GeometryNodeTree")
    geometry = tree.node("GeometryNodeObjectInfo", source)["Geometry"]
    for name in set(names) - CARRIED:
        geometry = tree.node("GeometryNodeRemoveAttribute", geometry, Name=name)
    return tree, geometry


def _never_empty(tree: Tree, geometry: Wire, component: str, speck: Wire) -> Wire:
    """Blender misreads a cache that starts empty, or crashes on it."""
    count = tree.node("GeometryNodeAttributeDomainSize", geometry, component=component)
    return tree.switch(count, tree.store(speck, "velocity", tree.vector()), geometry)


def build_surface(source: Any, names: Iterable[str], size: tuple[float, float], foam_as_colour: bool) -> Any:
    """`names` are the attributes that it has. UVs span the domain, and move with the vertices."""
    tree, geometry = _copy(source, set(names) - {"rest"})
    mesh = tree.node("GeometryNodeSeparateComponents", geometry)["Mesh"]
    mesh = _never_empty(tree, mesh, "MESH", tree.node("GeometryNodeMeshGrid", 0.0, 0.0, 2, 2))
    place = tree.attribute("rest", "FLOAT_VECTOR") if "rest" in names else tree.node("GeometryNodeInputPosition")
    stored = [("UVMap", "FLOAT2", place / (*size, 1.0) + 0.5), ("foam", "BYTE_COLOR", tree.attribute("foam"))]
    for name, kind, value in stored[: 1 + foam_as_colour]:
        mesh = tree.node(
            "GeometryNodeStoreNamedAttribute", mesh, data_type=kind, domain="CORNER", Name=name, Value=value
        )
    return tree.finish(Geometry=tree.node("GeometryNodeRemoveAttribute", mesh, Name="rest"))


def build_points(source: Any, as_vertices: bool) -> Any:
    tree, geometry = _copy(source, ("age", "seed", "size"))
    points = tree.node("GeometryNodeSeparateComponents", geometry)["Point Cloud"]
    points = _never_empty(tree, points, "POINTCLOUD", tree.node("GeometryNodePoints", Count=1, Radius=0.0))
    return tree.finish(Geometry=tree.node("GeometryNodePointsToVertices", points) if as_vertices else points)
