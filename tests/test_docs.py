"""What the manual says is there, is there. So is everything that a released manual named."""

import re

import pytest
import swashline.sim
from scenes import ROOT
from swashline.cli import main
from swashline.sim.core import versions

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
# From the manual of 0.2.0.
RELEASED = {
    "sim": "SeaState Simulation Controls TimeSeries Source WaveSystem GerstnerWave wind_sea solitary_wave InputError "
    "DeviceError BlowUpError",
    "simulation": "advance warm_up surface depth foam tracer velocity time steps clamped controls add_source fill "
    "paint save restore",
    "controls": "gravity time_scale rain soak friction damping dispersion breaking_onset min_depth max_speed "
    "max_acceleration wind_x wind_y current_x current_y wave_scale",
    "operators": "add_water() add_demo() bake() free_bake() write_job() float_objects() add_bodies(role=) "
    "set_terrain() wet_ground(remove=) apply_preset(name=) save_preset(name=) "
    "import_height_map(filepath=,width=,low=,high=)",
    "settings": "mode wave_height wave_period wave_direction sea_level cell_size sea_type waves spectrum wind_spectrum "
    "wave_spread seed wind_sea wind_speed wind_fetch wind_height wind_period wind_angle choppiness whitecaps tide "
    "calm_attribute painted_wave_scale size walls start_frame warm_up device scene_gravity gravity time_scale "
    "wind_push current rain soak friction friction_attribute painted_friction damping dispersion breaking_onset "
    "min_depth max_speed max_acceleration white_water foam_life drying_time stirring tracer_life spray "
    "spray_particles spray_amount spray_size viewport_detail render_detail under_water cache_dir loop loop_frames "
    "bake_offset bake_speed obstacles version",
    "body": "role rate speed dye wave_scale density ballast drag damping motion line",
    "attributes": "position custom_normal velocity depth jacobian foam tracer rest spacing drift slip clock",
}


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def first_column(text):
    return [name for cell in re.findall(r"^\| (.*?) \|", text, re.MULTILINE) for name in re.findall("`(.*?)`", cell)]


def lacking(owner, names):
    return [name for name in names if not hasattr(owner, name)]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_pictures_and_paths_exist(path):
    text = path.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        assert (path.parent / target).exists(), target
        if anchor:
            headings = re.findall(
                "^#+ (.*)", (path.parent / target if target else path).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]
    paths = re.findall(r"`((?:addon|kernels|sim|tests|tools|benchmarks)/[\w/.]*)`", text)
    assert [name for name in paths if not (ROOT / name).exists()] == []


def test_the_formats_page_has_the_current_versions():
    stated = [int(version) for version in re.findall(r"^\| [\w .]+ \| (\d) \|", page("formats.md"), re.MULTILINE)]
    assert stated == [found.version for found in vars(versions).values() if isinstance(found, versions.Format)]


def test_the_solvers_example_runs_and_its_names_exist():
    names = {}
    exec(re.search("```python\n(.*?)```", page("python.md"), re.DOTALL)[1], names)
    members = first_column(page("python.md").split("| Member |")[1].split("## In Blender")[0])
    assert lacking(names["sim"], [name.split("(")[0] for name in members] + RELEASED["simulation"].split()) == []
    assert lacking(names["sim"].controls, RELEASED["controls"].split()) == []
    assert lacking(swashline.sim, RELEASED["sim"].split()) == []
    assert names["sim"].foam.max() > 0.5


@pytest.mark.parametrize("command", ["demo", "bake", "doctor", "compile"])
def test_each_command_exists(command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])


def test_each_operator_takes_its_documented_arguments(blender):
    documented = first_column(page("python.md").split("| Operator |")[1].split("###")[0])
    for call in documented + RELEASED["operators"].split():
        name, *arguments = re.findall(r"\w+", call)
        assert set(arguments) <= set(getattr(blender.ops.swashline, name).get_rna_type().properties.keys()), call


def test_the_settings_page_lists_exactly_the_settings_and_attributes(blender, scene):
    from blender_scenes import add_water
    from swashline.addon.settings import table

    settings, attributes = page("settings.md").split("## Attributes")
    assert sorted(first_column(settings)) == sorted(row.name for row in (*table.WATER, *table.BODY, *table.WAKE))
    water = add_water()
    assert lacking(water.swashline, RELEASED["settings"].split()) == []
    assert lacking(water.swashline_body, RELEASED["body"].split()) == []
    names = {*first_column(attributes), *RELEASED["attributes"].split()} - {
        "white_water",
        "missing",
        "mesh_step",
        "added_slope",
        "curl",
        "relief",
        "bulge",
    }
    mesh = water.evaluated_get(blender.context.evaluated_depsgraph_get()).data
    assert names <= set(mesh.attributes.keys())
