import numpy as np
import pytest

bpy = pytest.importorskip("bpy")
import swashline  # noqa: E402
from blender_scenes import WIDTHS, add_water, attribute, cube, grid_object, select, shore  # noqa: E402
from mathutils import Matrix, Vector  # noqa: E402
from swashline.addon import live, presets, sample_water  # noqa: E402
from swashline.addon.describe import describe  # noqa: E402

pytestmark = pytest.mark.usefixtures("scene")


def blocks():
    return [len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "node_groups", "scenes")]


def test_add_water_is_warmed_up_and_has_every_attribute():
    water = add_water()
    assert {name: attribute(water, name).shape[1] for name in WIDTHS} == WIDTHS
    assert attribute(water, "foam").max() > 0.5
    assert attribute(water, "depth").min() == 0
    assert abs(attribute(water)[:, 0]).max() > 30_000


def test_scrubbing_equals_playing_and_does_not_rebuild(scene):
    water = add_water()
    played = {frame: attribute(water, frame=frame) for frame in range(1, 41)}
    player = live.session_of(water).player
    for frame in (10, 40, 10, 1, 33):
        assert np.array_equal(attribute(water, frame=frame), played[frame])
    assert attribute(water, frame=10.25) == pytest.approx(0.75 * played[10] + 0.25 * played[11], abs=5e-3)
    assert live.session_of(water).player is player


def test_changes_to_settings_and_terrain_are_noticed():
    terrain = shore()
    water = add_water(terrain)
    seen = [attribute(water, frame=2)]
    for change in (
        lambda: setattr(water.swashline, "wave_height", 0.3),
        lambda: setattr(terrain.location, "z", 0.4),
        lambda: terrain.modifiers.new("Lift", "DISPLACE"),
    ):
        change()
        seen.append(attribute(water, frame=2))
        assert not np.array_equal(seen[-1], seen[-2])


def test_keyframed_tide(scene):
    water, scene.frame_end = add_water(wave_height=0.0), 30
    for frame, tide in ((1, 0.0), (20, 0.5)):
        water.swashline.tide = tide
        water.keyframe_insert("swashline.tide", frame=frame)
    assert sample_water(water, [(-30, 0), (-500, 0)], 25).height == pytest.approx(0.5, abs=0.02)
    assert sample_water(water, [(-30, 0)], 1).height == pytest.approx(0, abs=1e-4)


def test_nothing_selected_gives_open_ocean():
    assert bpy.ops.swashline.add_water() == {"FINISHED"}
    assert 4 * sample_water(
        bpy.context.object, np.random.default_rng(0).uniform(-150, 150, (999, 2))
    ).height.std() == pytest.approx(1.4, rel=0.4)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("empty", "No mesh is selected"),
        ("edges", "has no faces"),
        ("nan", "not finite"),
        (0.0, "cell size is 0"),
        (0.006, "memory"),
        (1e-5, "memory"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(fault, message):
    terrain = shore()
    if fault == "empty":
        bpy.ops.object.empty_add()
        terrain = bpy.context.object
    elif fault == "edges":
        bpy.ops.mesh.primitive_circle_add()
        terrain = bpy.context.object
    elif fault == "nan":
        terrain.data.attributes["position"].data.foreach_set("vector", np.full(3 * 25 * 41, np.nan, np.float32))
    elif fault == 0.006:
        terrain.scale.y = 2
    select(terrain)
    before = blocks()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.swashline.add_water(**({} if isinstance(fault, str) else {"cell_size": fault}))
    assert blocks() == before
    assert bpy.context.selected_objects == [terrain]


def _unapplied(terrain, matrix):
    terrain.data.transform(matrix.inverted())
    terrain.matrix_world = matrix


def _parented(terrain):
    parent = bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.rotation_euler, parent.location, terrain.parent = (0.3, 0, 1), (5, 6, 7), parent
    terrain.data.transform(parent.matrix_basis.inverted())


def _centimetres(terrain):
    bpy.context.scene.unit_settings.scale_length, terrain.scale = 0.01, (100, 100, 100)


def _instanced(terrain):
    holder, collection = bpy.data.objects.new("Holder", None), bpy.data.collections.new("Land")
    bpy.context.scene.collection.objects.unlink(terrain)
    collection.objects.link(terrain)
    bpy.context.scene.collection.objects.link(holder)
    holder.instance_type, holder.instance_collection = "COLLECTION", collection
    return holder


def _linked(terrain):
    holder, path = _instanced(terrain), f"{bpy.app.tempdir}/land.blend"
    bpy.data.libraries.write(path, {holder.instance_collection})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Land"]
    holder.instance_collection = wanted.collections[0]
    return holder


def _scanned(terrain):
    import bmesh

    mesh = bmesh.new()
    mesh.from_mesh(terrain.data)
    mesh.verts.new((900, 900, 900))
    bmesh.ops.triangulate(mesh, faces=mesh.faces, quad_method="FIXED")
    bmesh.ops.reverse_faces(mesh, faces=list(mesh.faces)[::3])
    bmesh.ops.delete(
        mesh,
        geom=[face for face in mesh.faces if (face.calc_center_median().xy - Vector((-9, 1))).length < 1],
        context="FACES_ONLY",
    )
    mesh.to_mesh(terrain.data)


MESSY = {
    "negative uneven scale": lambda terrain: _unapplied(terrain, Matrix.Diagonal((-2, 0.5, 3, 1))),
    "rotated and parented": _parented,
    "unit scale": _centimetres,
    "far away": lambda terrain: setattr(terrain, "location", (20_000, -20_000, 0)),
    "modifier": lambda terrain: setattr(terrain.modifiers.new("Finer", "TRIANGULATE"), "quad_method", "FIXED"),
    "instanced": _instanced,
    "linked": _linked,
    "scanned": _scanned,
}


@pytest.mark.parametrize("mess", MESSY)
def test_scenes_as_people_make_them(scene, mess):
    clean = add_water()
    expected, bed = attribute(clean, frame=2), describe(clean, scene).setup.seabed.heights
    bpy.ops.wm.read_homefile(use_empty=True)
    terrain = shore()
    water = add_water(MESSY[mess](terrain) or terrain)
    assert describe(water, bpy.context.scene).setup.seabed.heights == pytest.approx(
        bed, abs=0.06 if mess == "scanned" else 1e-3
    )
    assert np.quantile(abs(attribute(water, frame=2) - expected), 0.99) < 5e-3


def test_everything_raised_a_kilometre(scene):
    terrain = shore()
    water = add_water(terrain)
    expected = attribute(water, frame=2)
    terrain.location.z, water.swashline.sea_level = 1000, 1000
    assert np.quantile(abs(attribute(water, frame=2) - expected), 0.99) < 5e-3


def _terrain_of_kind(kind):
    axis = np.linspace(-1, 1, 129)
    x, y = np.meshgrid(axis, axis)
    bumps = 0.06 * np.sin(7 * x + 2 * np.sin(5 * y)) * np.cos(6 * y)
    return {
        "small landscape": lambda: grid_object(axis, axis, 0.1 + 0.35 * np.exp(-3 * (x * x + y * y)) * (1 + 3 * bumps)),
        "height map": lambda: grid_object(2500 * axis, 2500 * axis, 120 * (x + 1.3 + 3 * bumps)),
        "island": lambda: grid_object(150 * axis, 150 * axis, np.maximum(25 * (0.5 - np.hypot(x, y) + bumps), 0)),
        "deep": lambda: grid_object(
            300 * axis, 300 * axis, np.interp(x + bumps, [-1, -0.3, 0.5, 1], [-200, -12, 0, 15])
        ),
    }[kind]()


@pytest.mark.parametrize("kind", ["small landscape", "height map", "island", "deep"])
def test_defaults_give_surf_on_any_terrain(kind):
    select(_terrain_of_kind(kind))
    bpy.ops.swashline.add_water()
    simulation = live.session_of(bpy.context.object).player.timeline.simulation
    assert (simulation.grid.get("breaking")[simulation.domain] > 0.8).sum() > 50
    assert (simulation.foam > 0.3).sum() > 300


@pytest.mark.parametrize("suffix", ["png", "exr", "tif"])
def test_height_maps_load_as_terrain(tmp_path, suffix):
    import OpenImageIO

    heights, path = np.random.default_rng(0).random((5, 7, 1), np.float32), str(tmp_path / f"höhe.{suffix}")
    output = OpenImageIO.ImageOutput.create(path)
    output.open(path, OpenImageIO.ImageSpec(7, 5, 1, "float" if suffix == "exr" else "uint16"))
    output.write_image(heights)
    output.close()
    bpy.ops.swashline.import_height_map(filepath=path, width=60, low=-10, high=30)
    assert attribute(bpy.context.object)[:, 2] == pytest.approx((40 * heights[::-1] - 10).ravel(), abs=2e-3)


@pytest.mark.parametrize("baked", [False, True])
def test_query_agrees_with_a_ray_cast(tmp_path, baked):
    water = add_water(cache_dir=str(tmp_path))
    water.rotation_euler.z = 0.4
    if baked:
        bpy.ops.swashline.bake()
    attribute(water, frame=4)
    points = np.random.default_rng(0).uniform((-60, -30), (15, 30), (300, 2))
    inverse, evaluated = water.matrix_world.inverted(), water.evaluated_get(bpy.context.evaluated_depsgraph_get())
    hits = [evaluated.ray_cast(inverse @ Vector((*point, 50)), (0, 0, -1))[1].z + water.location.z for point in points]
    assert sample_water(water, points).height == pytest.approx(hits, abs=0.01 * water.swashline.wave_height)


def test_floats_live_baked_and_freed(scene, tmp_path):
    water, boat = add_water(cache_dir=str(tmp_path)), cube(1.5, (-20, 0, 2))
    for frame in (1, 6):
        boat.location.y = frame / 5
        boat.keyframe_insert("location", frame=frame)
    keys, actions = boat.animation_data.action, len(bpy.data.actions)
    select(boat, water)
    bpy.ops.swashline.float_objects()

    def place():
        scene.frame_set(6)
        return np.array(boat.matrix_world)

    afloat = place()
    assert afloat[1, 3] == pytest.approx(1.2, abs=0.05)
    assert afloat[2, 3] < 1.9
    bpy.ops.swashline.bake()
    assert len(bpy.data.actions) == actions + 1
    assert place() == pytest.approx(afloat, abs=1e-4)
    assert not live.refresh(water, scene).stale_bake
    bpy.ops.swashline.free_bake()
    assert len(bpy.data.actions) == actions
    assert boat.animation_data.action == keys
    bpy.ops.swashline.remove_body(index=0)
    assert place()[2, 3] == 2


def test_obstacle_with_keyframed_visibility(scene):
    water, block = add_water(wave_height=0.0), cube(8, (-15, 0, 0))
    water.swashline.obstacles = bpy.data.collections.new("Obstacles")
    water.swashline.obstacles.objects.link(block)
    for frame, hidden in ((1, False), (4, True)):
        block.hide_render = hidden
        block.keyframe_insert("hide_render", frame=frame)
    depths = []
    for frame in (2, 90):
        scene.frame_set(frame)
        depths.append(live.session_of(water).player.timeline.simulation.depth[24, 25])
    assert depths[0] == 0 < 0.5 < depths[1]


def test_painted_and_object_masks_calm_the_sea():
    terrain = shore()
    terrain.vertex_groups.new(name="Calm").add([v.index for v in terrain.data.vertices if v.co.y > 6], 1, "REPLACE")
    water = add_water(terrain, mode="INSTANT", calm_attribute="Calm")
    select(cube(24, (-28, -16, 0)), water)
    bpy.ops.swashline.add_bodies(role="CALM")
    heights = np.array(
        [sample_water(water, [(-20, 16), (-28, -16), (-70, 0)], frame).height for frame in range(1, 400, 9)]
    )
    assert heights[:, :2].std(axis=0).max() < 0.05 * heights[:, 2].std()


def test_wet_ground_keeps_the_artists_nodes():
    terrain, material = shore(), bpy.data.materials.new("Mine")
    if not material.node_tree:
        material.use_nodes = True
    terrain.data.materials.append(material)
    add_water(terrain)

    def wiring():
        return sorted((link.from_node.name, link.to_node.name) for link in material.node_tree.links)

    before = wiring()
    bpy.ops.swashline.wet_ground()
    assert len(wiring()) == len(before) + 1
    bpy.ops.swashline.wet_ground(remove=True)
    assert wiring() == before


def test_presets_apply_and_save(scene):
    water = add_water()
    for name in presets.BUILT_IN:
        bpy.ops.swashline.apply_preset(name=name)
        assert describe(water, scene).setup.drops == 300_000 * (name == "Rocky Storm")
    water.swashline.wave_height = 0.77
    bpy.ops.swashline.save_preset(name="../mine: 波")
    bpy.ops.swashline.apply_preset(name="Calm Lagoon")
    bpy.ops.swashline.apply_preset(name="../mine: 波")
    assert water.swashline.wave_height == pytest.approx(0.77)


def test_viewport_detail_thins_the_mesh():
    water = add_water()
    full = attribute(water, frame=2)
    water.swashline.viewport_detail = "HALF"
    half = attribute(water, frame=2)
    assert len(half) == pytest.approx(len(full) / 4, rel=0.05)
    assert set(map(tuple, half)) <= set(map(tuple, full))


def test_deleting_undoing_and_disabling_leave_nothing_behind(scene):
    terrain = shore()
    water = add_water(terrain)
    before = attribute(water, frame=3)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    water.swashline.cell_size = 2
    scene.frame_set(3)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    water = bpy.data.objects["Water"]
    assert np.array_equal(attribute(water, frame=3), before)
    bpy.ops.ed.redo()
    water = bpy.data.objects["Water"]
    assert len(attribute(water, frame=3)) < len(before)
    bpy.data.objects.remove(bpy.data.objects["Terrain"])
    bpy.context.scene.frame_set(4)
    assert "terrain of 'Water' has been deleted" in live.session_of(water).error
    bpy.data.objects.remove(water)
    bpy.context.view_layer.update()
    assert not live.sessions
    assert not [item for item in bpy.data.objects if "White Water" in item.name]
    swashline.unregister()
    handlers = [handler for group in bpy.app.handlers if isinstance(group, list) for handler in group]
    swashline.register()
    assert not [handler for handler in handlers if "swashline" in handler.__module__]


def test_too_many_frames_are_refused_before_any_work(scene, tmp_path):
    add_water(cache_dir=str(tmp_path))
    scene.frame_end = 200_000
    with pytest.raises(RuntimeError, match="1 to 100000"):
        bpy.ops.swashline.bake()
    assert not list(tmp_path.iterdir())
