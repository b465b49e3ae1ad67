"""Imports run one way: between layers, between folders and between files."""

import ast
import graphlib
from pathlib import Path

from scenes import ROOT

# Lowest first. A folder that is not listed need only make no cycle.
ORDER = {
    "kernels": ["compute", "host", "waves", "flow", "curl", "surface", "whitewater"],
    "sim": [
        "core",
        "terrain",
        "waves",
        "scene",
        "flow",
        "surface",
        "hero",
        "curl",
        "whitewater",
        "bodies",
        "wakes",
        "detail",
        "playback",
        "bake",
        "maps",
        "flipbook",
    ],
    "addon": ["settings", "reading", "nodes", "datablocks", "runtime", "authoring", "export", "ui"],
}
FILES = [path.relative_to(ROOT) for layer in ORDER for path in (ROOT / layer).rglob("*.py")]


def statements(path):
    tree = ast.parse((ROOT / path).read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]


def imported(path):
    """The project's files that one imports, inside functions too."""
    for node in statements(path):
        if getattr(node, "level", 0):
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (
                    base / f"{alias.name}.py",
                    base / alias.name / "__init__.py",
                    Path(f"{base}.py"),
                    base / "__init__.py",
                )
                yield next(place for place in places if (ROOT / place).is_file())


IMPORTS = {path: set(imported(path)) - {path} for path in FILES}


def rank(path):
    layer, folder = (*path.parts, "")[:2]
    if layer not in ORDER:
        return -1, -1
    return list(ORDER).index(layer), ORDER[layer].index(folder) if folder in ORDER[layer] else None


def test_every_listed_folder_exists_and_is_seen():
    assert {path.parts[:2] for path in FILES} >= {(layer, folder) for layer in ORDER for folder in ORDER[layer]}
    assert Path("kernels/flow/step.py") in IMPORTS[Path("sim/flow/solver.py")]


def test_no_file_imports_from_above():
    def climbs(ours, theirs):
        return theirs[0] > ours[0] or (theirs[0] == ours[0] and None not in (*ours, *theirs) and theirs > ours)

    assert [(path, other) for path in FILES for other in IMPORTS[path] if climbs(rank(path), rank(other))] == []


def test_files_make_no_cycle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) >= len(FILES)


def test_folders_make_no_cycle():
    graph = {}
    for path, others in IMPORTS.items():
        graph.setdefault(path.parts[:2], set()).update({other.parts[:2] for other in others} - {path.parts[:2]})
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) >= len(graph)


def test_imports_are_relative_and_only_the_add_on_knows_blender():
    for path in FILES:
        absolute = [node for node in statements(path) if not getattr(node, "level", 0)]
        names = {
            (getattr(node, "module", None) or alias.name).split(".")[0] for node in absolute for alias in node.names
        }
        assert not names & {"swashline", *(() if path.parts[0] == "addon" else ("bpy", "mathutils", "bmesh"))}, path


def test_the_tests_mirror_the_source():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    assert [folder for folder in folders if not (ROOT / folder).is_dir()] == []
    assert {folder.parts[:2] for folder in folders} >= {(layer, folder) for layer in ORDER for folder in ORDER[layer]}
