"""A file from an earlier release gets the current nodes, round whatever the artist has changed."""

import shutil

import bpy
import numpy as np
import pytest
import swashline
from blender_scenes import add_water, attribute, opened, reopen, save, stage
from scenes import ROOT
from swashline.addon.datablocks import water_object
from swashline.addon.datablocks.migrations import offered_groups
from swashline.addon.nodes import stamps
from swashline.addon.nodes.digests import digest
from swashline.addon.nodes.rewiring import group_nodes

pytestmark = pytest.mark.thorough

EDITED = "Swashline Color by Depth"
READ_FRONTS = ("Baked Frame", "Curl", "Curl Spray", "Curled Vertex", "Bent Vertex", "Profile", "Thrown Drop")


def digests():
    """Of a group that is built from a water's data, only the outline. An older bake has no fronts to read."""
    names = {group: stamps.recipe_of(group) for group in bpy.data.node_groups if stamps.is_ours(group)}
    names = {group: name for group, name in names.items() if name.removeprefix("Swashline ") not in READ_FRONTS}
    return {name: digest(group, stamps.recipe_of, name in stamps.FROM_DATA) for group, name in names.items()}


@pytest.fixture(scope="module")
def current(blender, tmp_path_factory):
    """The digest of each group of a new, baked water."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.frame_end = 1
    add_water(spray=True, spray_particles=600, cache_dir=str(tmp_path_factory.mktemp("current")))
    bpy.ops.swashline.bake()
    return digests()


def edited_before_opening(name, folder, edit):
    """As if the artist had made the edit with the earlier release."""
    swashline.unregister()
    try:
        edit(opened(name, folder))
        bpy.ops.wm.save_mainfile()
    finally:
        swashline.register()
    return reopen(folder / "shot.blend")


def test_the_first_releases_file_gets_every_current_group_and_white_water(current, tank):
    found = digests()
    del found["Swashline Far Waves"], found["Swashline Added Waves"]  # a tank has none
    assert found.items() <= current.items()
    assert {"Swashline Depth", "Swashline Ripples", "Swashline Grains"} <= found.keys()
    assert not offered_groups()
    assert [group.name for group in bpy.data.node_groups if not group.users or "." in group.name] == []
    stage(bpy.context.scene, "EEVEE")
    bpy.context.scene.frame_set(1)
    assert not tank.evaluated_get(bpy.context.evaluated_depsgraph_get()).visible_shadow


def test_an_edited_group_is_left_alone_and_the_rest_are_upgraded(current, coast):
    assert [name for name, found in digests().items() if found != current[name]] == [EDITED]
    assert digests().keys() == current.keys()
    assert [group.name for group in offered_groups()] == [EDITED]
    look = water_object.look_of(coast)
    assert look.node_tree.nodes["Color by Depth"].node_tree == bpy.data.node_groups[EDITED]
    assert look.inputs["Clarity"].default_value == pytest.approx(1.7)
    coast.swashline.viewport_detail = "DOUBLE"
    assert len(attribute(coast.swashline.white_water_object, frame=2)) > 0


def test_an_upgraded_bake_has_the_depth_under_each_drawn_vertex(coast):
    place, rest, depth = (attribute(coast, name, 2) for name in ("position", "rest", "depth"))
    at_rest = np.array([item.vector.z for item in coast.data.attributes["rest"].data])
    assert abs(rest[:, 2] - at_rest).max() > 0.01
    assert depth[:, 0] == pytest.approx(np.maximum(place[:, 2] - rest[:, 2], 0), abs=1e-5)


def test_upgrade_replaces_the_edited_group_and_keeps_a_copy(current, coast, tmp_path):
    bpy.ops.swashline.upgrade_nodes(group=EDITED)
    bpy.ops.wm.save_mainfile()
    water = reopen(tmp_path / "shot.blend")
    assert digests() == current
    assert not offered_groups()
    assert "Artist's Hue" in bpy.data.node_groups[f"{EDITED} (edited)"].nodes
    assert water_object.look_of(water).inputs["Foam Color"].links[0].from_node.name == "Artist's Foam"


def test_keep_mine_stops_the_offer_for_good(coast, tmp_path):
    bpy.ops.swashline.upgrade_nodes(keep=True)
    bpy.ops.wm.save_mainfile()
    reopen(tmp_path / "shot.blend")
    assert not offered_groups()
    assert "Artist's Hue" in bpy.data.node_groups[EDITED].nodes
    with pytest.raises(RuntimeError, match="no newer version"):
        bpy.ops.swashline.upgrade_nodes(group=EDITED)


def test_values_links_keyframes_and_other_users_survive_a_new_look(current, tmp_path):
    def edit(water):
        tree = water.data.materials[0].node_tree
        look, mine = tree.nodes["Look"], tree.nodes.new("ShaderNodeRGB")
        mine.name, look.inputs["Deep Color"].default_value = "Mine", (0.1, 0.2, 0.3, 1)
        tree.links.new(mine.outputs[0], look.inputs["Foam Color"])
        for frame, look.inputs["Ripples"].default_value in ((1, 0.25), (2, 2.0)):
            look.inputs["Ripples"].keyframe_insert("default_value", frame=frame)
        look.inputs["Clarity"].driver_add("default_value").driver.expression = "frame * 3"
        water.data.materials[0].copy().use_fake_user = True

    water = edited_before_opening("version-1", tmp_path, edit)
    for material in (water.data.materials[0], bpy.data.materials["Swashline Water.001"]):
        look = material.node_tree.nodes["Look"]
        assert stamps.digest_of(look.node_tree) == current["Swashline Look"]
        assert tuple(look.inputs["Deep Color"].default_value) == pytest.approx((0.1, 0.2, 0.3, 1))
        assert look.inputs["Foam Color"].links[0].from_node.name == "Mine"
        assert look.outputs["Cycles"].links[0].to_node.target == "CYCLES"
    for frame, ripples in ((1, 0.25), (2, 2.0)):
        bpy.context.scene.frame_set(frame)
        assert water_object.look_of(water).inputs["Ripples"].default_value == ripples
        assert water_object.look_of(water).inputs["Clarity"].default_value == 3 * frame


def _first(tree, kind):
    return next(node for node in tree.nodes if node.type == kind)


EDITS = {
    "a value": lambda tree: setattr(_first(tree, "MAP_RANGE").inputs["To Max"], "default_value", 0.123),
    "an operation": lambda tree: setattr(_first(tree, "MATH"), "operation", "TANH"),
    "a muted node": lambda tree: setattr(_first(tree, "MATH"), "mute", True),
    "a cut link": lambda tree: tree.links.remove(tree.links[0]),
    "a keyframe": lambda tree: _first(tree, "MAP_RANGE").inputs["To Max"].keyframe_insert("default_value"),
    "a note": lambda tree: tree.nodes.new("NodeFrame"),
}


@pytest.mark.parametrize("edit", [*EDITS, "only its layout"])
@pytest.mark.slow
def test_any_edit_but_layout_keeps_a_group(tmp_path, edit):
    change = EDITS.get(edit, lambda tree: setattr(_first(tree, "MATH"), "location", (9, 9)))
    edited_before_opening("version-1-coast", tmp_path, lambda _: change(bpy.data.node_groups["Swashline Flecks"]))
    assert ("Swashline Flecks" in [group.name for group in offered_groups()]) == (edit in EDITS)


@pytest.mark.parametrize("name", ["Swashline Foam", "Swashline Look", "Swashline", "Swashline Playback"])
def test_a_group_stays_whole_beside_an_edited_one_whose_sockets_have_changed(current, tmp_path, name):
    links = {}

    def edit(water):
        bpy.data.node_groups[name].nodes.new("ShaderNodeMath").name = "Mine"
        links[name] = len(bpy.data.node_groups[name].links)

    water = edited_before_opening("version-1", tmp_path, edit)
    assert [(group.name, len(group.links)) for group in offered_groups()] == list(links.items())
    assert all(node.outputs[0].is_linked for node in group_nodes(water_object.look_of(water).node_tree))
    assert np.array_equal(attribute(water, frame=2), np.load(tmp_path / "frame_2.npy"))
    bpy.ops.swashline.upgrade_nodes()
    assert "Mine" in bpy.data.node_groups[f"{name} (edited)"].nodes
    assert digests()[name] == current[name]
    assert np.array_equal(attribute(water, frame=2), np.load(tmp_path / "frame_2.npy"))


def test_an_appended_water_is_upgraded_and_its_edits_stay_its_own(scene, current, tmp_path):
    ours = water_object.look_of(add_water()).node_tree
    shutil.copytree(ROOT / "tests" / "stored" / "version-1-coast", tmp_path, dirs_exist_ok=True)
    with bpy.data.libraries.load(str(tmp_path / "shot.blend")) as (_, wanted):
        wanted.objects = ["Water", "Terrain"]
    for item in wanted.objects:
        scene.collection.objects.link(item)
    scene.frame_set(2)
    assert stamps.digest_of(water_object.modifier_tree(wanted.objects[0])) == current["Swashline"]
    assert [group.name for group in offered_groups()] == [f"{EDITED}.001"]
    assert "Artist's Hue" not in ours.nodes["Color by Depth"].node_tree.nodes


def test_a_new_water_does_not_take_an_outdated_look(current, tmp_path):
    edited_before_opening("version-1", tmp_path, lambda _: EDITS["a note"](bpy.data.node_groups["Swashline Look"]))
    assert stamps.digest_of(water_object.look_of(add_water()).node_tree) == current["Swashline Look"]


def test_a_later_build_offers_only_what_it_would_build_differently(tmp_path, monkeypatch):
    add_water()
    for name in ("Swashline Ripples", "Swashline Lace"):
        EDITS["a note"](bpy.data.node_groups[name])
    save(tmp_path / "shot.blend")
    before = digests()
    monkeypatch.setattr(stamps, "this_build", lambda: f"{swashline.__version__}+later")
    monkeypatch.setattr("swashline.addon.nodes.foam.STEEPEST", 50.0)
    monkeypatch.setattr("swashline.addon.nodes.look.IOR", 1.4)
    reopen(tmp_path / "shot.blend")
    assert [group.name for group in offered_groups()] == ["Swashline Lace"]
    changed = {name for name, found in digests().items() if found != before[name]}
    assert changed == {"Swashline Cycles Surface", "Swashline EEVEE Surface"}


def test_a_newer_releases_groups_are_left_alone(tmp_path):
    add_water()
    look = bpy.data.node_groups["Swashline Look"]
    EDITS["a note"](look)
    stamps.amend(look, build="99.0.0+later", digest=stamps.digest_of(look))
    save(tmp_path / "shot.blend")
    before = digests(), stamps.digest_of(look)
    reopen(tmp_path / "shot.blend")
    assert (digests(), stamps.digest_of(bpy.data.node_groups["Swashline Look"])) == before
