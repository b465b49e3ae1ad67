"""Every setting that an artist sees, in the panel's order. The properties, the panel and the reading all follow it."""

from typing import Any

from bpy import props, types

from ...sim.core.controls import EARTH_GRAVITY, Controls
from ...sim.core.sides import SIDES
from ...sim.scene.body import BodySettings
from ...sim.scene.setup import MOST_DROPS, MOST_FRAMES, Setup
from ...sim.terrain.auto_domain import USUAL_HEIGHT, USUAL_PERIOD
from ...sim.terrain.shoreface import USUAL_BEACH
from ...sim.waves.sea import SeaState
from .setting import angle, choice, count, declare, length, number, pair, seconds, switch, text

_SPECTRA = (
    ("JONSWAP", "JONSWAP", "A growing sea, with a sharp peak and clear sets"),
    ("PIERSON_MOSKOWITZ", "Pierson-Moskowitz", "A fully developed, more confused sea"),
    ("TMA", "TMA", "JONSWAP, corrected for shallow water"),
)
_DETAIL = (
    ("QUARTER", "Quarter", "Every fourth vertex"),
    ("HALF", "Half", "Every second vertex"),
    ("FULL", "Full", "One vertex a cell"),
    ("DOUBLE", "Double", "Subdivided. In the viewport it also shows the raised white water, and spray in full"),
)
DETAIL_LEVELS = {item[0]: level for level, item in enumerate(_DETAIL, -2)}
_CAMERA = ("CAMERA", "Camera", "Finest at the scene's camera, and coarser with distance. Full if there is no camera")
_VIEW = ("VIEW", "View", "The same, but it follows the 3D Viewport")
Options = dict[str, Any]


def _when(name: str, *values: Any) -> Options:
    """Shown while another setting has one of these values, or is on."""
    return {"shown": lambda settings: getattr(settings, name) in (values or (True,))}


def _with_wind(*kinds: str) -> Options:
    return {"shown": lambda settings: settings.sea_type == "SPECTRUM" and settings.wind_sea in kinds}


def _set_level(settings: Any, level: float) -> None:
    settings.id_data.location.z = level


CONTROL: Options = {"feeds": Controls, "keyed": True}
DISPLAY: Options = {"display_only": True}
OF_PLACE: Options = {"in_preset": False}
WITH_SEA, WITH_SPECTRUM, WITH_SPRAY = _when("sea"), _when("sea_type", "SPECTRUM"), _when("spray")

# fmt: off
MAIN = (
    switch("sea", "Sea", "Off for a valley, a river or a dam: the only water is what sources, volumes and rain bring",
           default=True, **OF_PLACE),
    choice("mode", "Mode", "How the surf is made",
           ("SIMULATED", "Simulated", "Solve the flow: breaking, swash, rivers, wakes and spray"),
           ("INSTANT", "Instant", "Any frame at once, with no simulation. For layout and long coasts"),
           **WITH_SEA, **OF_PLACE),
    length("wave_height", "Wave Height", "The significant height in the open sea",
           default=USUAL_HEIGHT, precision=2, keyed=True, **WITH_SEA),
    seconds("wave_period", "Wave Period", "Seconds between the main waves",
            default=USUAL_PERIOD, high=1e4, soft_max=20, **WITH_SEA),
    angle("wave_direction", "Direction", "The way the waves travel, from +X towards +Y", **WITH_SEA),
    declare(props.FloatProperty, "sea_level", "Sea Level", "The height of still water",
            unit="LENGTH", get=lambda self: self.id_data.location.z, set=_set_level, **WITH_SEA, **OF_PLACE),
    length("cell_size", "Cell Size", "Smaller is finer and slower. A third of the wave height is good",
           default=0.5, precision=3, step=1, **OF_PLACE),
    number("scale", "Scale",
           "1 is life size. At 0.1 the scene is a miniature, whose water has the color and foam of one ten times "
           "as large", default=1.0, low=1e-4, high=100, soft_max=1, precision=3, **OF_PLACE),
)
SEA_TYPE = (
    choice("sea_type", "Waves", "What the sea is made of",
           ("SPECTRUM", "Spectrum", "A swell and a wind sea"), ("LIST", "List", "Your own Gerstner waves"),
           drawn=lambda settings: {"expand": True}),
)
SEA = (
    choice("spectrum", "Spectrum", "How the swell's energy is shared among periods", *_SPECTRA, **WITH_SPECTRUM),
    angle("wave_spread", "Spread", "How much the direction varies. Less gives longer crests",
          default=SeaState.spread, min=0, max=1.5, **WITH_SPECTRUM),
    count("seed", "Seed", "Another sea of the same kind", min=0, feeds=SeaState, **WITH_SPECTRUM),
    choice("wind_sea", "Wind Sea", "The short waves on top of the swell",
           ("AUTO", "Follow Swell", "A quarter of the swell's height"),
           ("SPEED", "Wind Speed", "Grown by a wind over a fetch"),
           ("CUSTOM", "Height and Period", ""), ("NONE", "None", ""), **WITH_SPECTRUM),
    number("wind_speed", "Wind Speed", "Metres a second, 10 m above the sea",
           default=7.0, low=0.1, high=60, **_with_wind("SPEED")),
    number("wind_fetch", "Fetch", "Kilometres of open water that the wind has crossed",
           default=15.0, low=0.001, high=1e4, **_with_wind("SPEED")),
    length("wind_height", "Height", "The wind sea's significant height", default=0.35, **_with_wind("CUSTOM")),
    seconds("wind_period", "Period", "The wind sea's peak period, in seconds",
            default=2.6, high=1e3, **_with_wind("CUSTOM")),
    angle("wind_angle", "Wind Angle", "The wind's direction, measured from the swell's",
          default=0.45, **_with_wind("AUTO", "SPEED", "CUSTOM")),
    choice("wind_spectrum", "Spectrum", "How the wind sea's energy is shared among periods",
           *_SPECTRA, **_with_wind("CUSTOM")),
    number("choppiness", "Choppiness", "How sharp the crests are. The surface never folds",
           high=1, subtype="FACTOR", feeds=SeaState),
    number("curl", "Curl", "A factor on how readily waves plunge, and on their tubes. It needs no new bake",
           default=1.0, high=3, **DISPLAY),
    number("roundness", "Roundness", "A factor that opens or flattens the tube. It needs no new bake",
           default=1.0, low=0.5, high=2, **DISPLAY),
    number("whitecaps", "Whitecaps", "A factor on how much open water breaks", high=100, soft_max=5, feeds=SeaState),
    length("tide", "Tide", "The sea's height above sea level", low=-1e6, **CONTROL),
    text("calm_attribute", "Painted Calm", "A vertex group or attribute of the terrain that scales the waves",
         **OF_PLACE),
    number("painted_wave_scale", "Painted Scale", "The factor on the waves where that is 1", high=4, **OF_PLACE),
)
LOOK = (
    switch("under_water", "Under Water View", "Absorb light for a camera under the surface. Slower", **DISPLAY),
    choice("viewport_detail", "Viewport", "The mesh's density in the viewport", *_DETAIL, _CAMERA, _VIEW,
           default="FULL", **DISPLAY),
    choice("render_detail", "Render", "The mesh's density in renders", *_DETAIL, _CAMERA, default="FULL", **DISPLAY),
)
FOAM = (
    number("white_water", "White Water", "A factor on how high thick foam billows in renders. It needs no new bake",
           default=1.0, high=4, **DISPLAY),
    number("mist", "Mist", "A factor on the mist over spray, falls and lips in renders. It needs no new bake",
           default=1.0, high=10, **DISPLAY),
    seconds("foam_life", "Foam Life", "Seconds for which lace lingers", high=1000, **CONTROL),
    seconds("drying_time", "Drying Time", "Seconds for which the ground stays wet", **CONTROL),
    number("stirring", "Stirred Sand", "How much sand the surf lifts into the tracer", high=20, **CONTROL),
    seconds("tracer_life", "Tracer Life", "Seconds for sand to settle or dye to fade", **CONTROL),
    switch("spray", "Spray", "Throw particles from crests, rocks, walls and hulls"),
    count("spray_particles", "Particles", "The most that can be in the air",
          default=300_000, min=1, max=MOST_DROPS, **WITH_SPRAY),
    number("spray_amount", "Amount", "How readily the water throws spray", high=10, feeds=Setup, **WITH_SPRAY),
    number("spray_size", "Drop Size", "A factor on the drawn size. It needs no new bake",
           default=1.0, high=20, **DISPLAY, **WITH_SPRAY),
)
DOMAIN = (
    pair("size", "Size", "Of the simulated domain", default=(200, 200), min=0, subtype="XYZ_LENGTH"),
    declare(props.FloatVectorProperty, "surf_reach", "Surf Reach",
            "How far beyond the west, east, south and north sides simpler surf goes on in full detail",
            size=4, min=0, max=1e6, unit="LENGTH"),
    choice("walls", "Walls", "Sides that hold the water in. The rest are open sea",
           *((side.upper(), side.title(), "") for side in SIDES), options={"ENUM_FLAG"}),
    count("start_frame", "Start Frame", "Where the water's time begins, unless the scene starts earlier", default=1),
    number("warm_up", "Warm-up", "Wave periods simulated before the first frame. With no sea, seconds",
           default=3.0, high=3600,
           drawn=lambda settings: {"text": f"Warm-up {'Periods' if settings.sea else 'Seconds'}"}),
    switch("coarsen", "Coarsen Deep Water", "Use larger cells away from the surf, rocks and objects. It is much faster",
           feeds=Setup),
    choice("device", "Device", "Where the water is computed",
           ("AUTO", "Auto", "The GPU if it works, otherwise the CPU"), ("CPU", "CPU", ""),
           ("CUDA", "CUDA", "An NVIDIA GPU")),
)
SEABED = (
    number("beach_slope", "Slope", "The mean slope across the surf. Gentler widens it; steeper makes it plunge",
           default=USUAL_BEACH.slope, low=0.005, high=0.5, soft_max=0.15, precision=3, step=0.5),
    number("bars", "Bars", "A factor on the sandbars, and on the rip channels between them",
           default=USUAL_BEACH.bars, high=2),
)
PHYSICS = (
    switch("scene_gravity", "Scene Gravity", "Use the scene's gravity", default=True, **OF_PLACE),
    number("gravity", "Gravity", "Metres a second squared",
           default=EARTH_GRAVITY, low=0.01, high=1000, keyed=True, **_when("scene_gravity", False), **OF_PLACE),
    number("time_scale", "Time Scale", "Below 1 is slow motion", high=100, soft_max=4, **CONTROL, **OF_PLACE),
    number("wind_push", "Wind Push", "The speed of a wind that drags the water and the spray along",
           unit="VELOCITY", keyed=True),
    pair("current", "Current", "A steady flow through the open sides", subtype="VELOCITY", keyed=True),
    number("rain", "Rain", "Millimetres an hour", high=1e5, per=3.6e6, **CONTROL),
    number("soak", "Soak", "How fast thin swash sinks into the beach", high=100, **CONTROL),
    number("friction", "Friction", "Manning's n: 0.01 is smooth, 0.02 sand, 0.05 boulders",
           high=1, precision=3, step=0.1, **CONTROL),
    text("friction_attribute", "Painted Friction", "A vertex group or attribute of the terrain that roughens it",
         **OF_PLACE),
    number("painted_friction", "Painted Factor", "The factor on the friction where that is 1",
           default=5.0, high=100, **OF_PLACE),
    number("damping", "Damping", "The rate, per second, at which all motion dies away", high=100, step=1, **CONTROL),
    choice("falls", "Waterfalls", "Whether water leaves a ledge and falls freely",
           ("AUTO", "Auto", "Where a source, a starting volume or rain brings water"),
           ("ON", "On", "Also where only waves wash over a ledge or a wall"),
           ("OFF", "Off", "Water runs down the cliff"), feeds=Setup, **OF_PLACE),
    switch("dispersion", "Dispersion", "Keeps swell in shape. Without it floods run faster to compute", **CONTROL),
    number("breaking_onset", "Breaking Onset", "Lower makes waves break earlier", low=0.1, high=3, **CONTROL),
    length("min_depth", "Minimum Depth", "Thinner water does not flow. 0 is a millimetre, times the scale",
           precision=4, step=0.1, keyed=True),
    number("max_speed", "Speed Limit", "The water's greatest speed. 0 for none", unit="VELOCITY", **CONTROL),
    number("max_acceleration", "Acceleration Limit", "The water's greatest acceleration. 0 for none",
           unit="ACCELERATION", **CONTROL),
)
OBJECTS = (
    switch("count_hidden", "Count Hidden", "Terrain and obstacles act though they are disabled in renders, as proxies"),
    declare(props.PointerProperty, "keep_dry", "Keep Dry", "No water, foam or spray shows inside these objects. Boats "
            "are kept dry without it. It needs no new bake", type=types.Collection, override={"LIBRARY_OVERRIDABLE"},
            **DISPLAY),
)
BAKE = (
    text("cache_dir", "Cache", "Each bake gets its own folder in here",
         default="//swashline_cache", subtype="DIR_PATH", options={"PATH_SUPPORTS_BLEND_RELATIVE"}, **DISPLAY),
    switch("loop", "Loop", "Bake a seamless loop in place of the scene's range"),
    count("loop_frames", "Length", "Frames in the loop", default=480, min=8, max=MOST_FRAMES, **_when("loop")),
)
BAKE_TIMING = (
    number("bake_offset", "Offset", "Play the bake this many frames later", low=-1e6, **DISPLAY),
    number("bake_speed", "Speed", "Play the bake faster or slower", default=1.0, low=0.001, high=1000, **DISPLAY),
)
WATER = (*MAIN, *SEA_TYPE, *SEA, *LOOK, *FOAM, *DOMAIN, *SEABED, *PHYSICS, *OBJECTS, *BAKE, *BAKE_TIMING)
IN_PRESETS = tuple(row for row in (*MAIN, *SEA_TYPE, *SEA, *LOOK, *FOAM, *PHYSICS) if row.in_preset)

WAVE = (
    length("amplitude", "Amplitude", "Half the height from trough to crest", default=0.4),
    length("wavelength", "Wavelength", "From crest to crest, in the open sea", default=40, low=1e-3),
    angle("direction", "Direction", "The way the wave travels, from +X towards +Y"),
    number("steepness", "Steepness", "0 is a sine; 1 would make the crest a cusp", default=0.2, high=1),
    angle("phase", "Phase", "Where the wave is in its cycle at the start"),
)

# A body's setting is read only in the role that shows it.
OF_SOURCE: Options = {"feeds": BodySettings, "keyed": True} | _when("role", "SOURCE")
OF_HERO: Options = {"feeds": BodySettings} | _when("role", "HERO")
OF_FLOAT: Options = {"feeds": BodySettings} | _when("role", "FLOAT")
BODY = (
    choice("role", "Role", "What the object does to the water",
           ("SOURCE", "Source or Drain", "Adds or removes water under the object"),
           ("VOLUME", "Starting Volume", "The object starts full of water, down to the ground"),
           ("FLOAT", "Float", "Rides the waves"), ("CALM", "Calm or Raise", "Scales the sea under the object"),
           ("DETAIL", "Detail Region", "Finer cells within the object's bounds"),
           ("HERO", "Hero Wave", "A wave that starts to pitch at the object, and peels along its X axis or its curve"),
           shown=lambda settings: False),
    number("rate", "Flow", "Cubic metres a second. Negative for a drain", low=-1e6, **OF_SOURCE),
    number("speed", "Speed", "How fast the water leaves, along the object's X axis", unit="VELOCITY", **OF_SOURCE),
    number("dye", "Dye", "The tracer in the water that it adds", high=1, **OF_SOURCE),
    number("wave_scale", "Wave Scale", "0 is flat calm; above 1 is rougher", high=4, **_when("role", "CALM")),
    length("cell_size", "Cell Size", "2 to 16 times finer than the water round it. 0 makes it 4 times finer",
           precision=4, feeds=BodySettings, **_when("role", "DETAIL")),
    count("frame", "Frame", "On which the wave starts to pitch", **OF_HERO),
    length("height", "Height", "From trough to crest, as it pitches", low=1e-3, high=100, **OF_HERO),
    choice("motion", "Motion", "What decides where the float goes",
           ("FREE", "Drift", "The water alone"),
           ("GUIDED", "Keep Path", "Its own animation gives its place and heading; it heaves, pitches and rolls"),
           ("MOORED", "Moored", "It drifts on a line about where it starts"), **_when("role", "FLOAT")),
    length("line", "Line", "How far a moored float may drift", default=2.0, **_when("role", "FLOAT")),
    number("density", "Density", "Relative to water: the share of its volume that sits under",
           low=0.02, high=20, **OF_FLOAT),
    number("ballast", "Ballast", "How far its weight lies below its middle. More keeps it upright", high=1, **OF_FLOAT),
    number("drag", "Drag", "Resistance to fast motion through the water", high=20, **OF_FLOAT),
    number("damping", "Damping", "How quickly bobbing dies away", high=1.5, **OF_FLOAT),
)
OF_WAKE: Options = {"feeds": BodySettings, "keyed": True, "high": 4}
WAKE = (
    number("arms", "Arms", "A factor on the feathered waves that run out to each side", **OF_WAKE),
    number("transverse", "Transverse", "A factor on the waves that follow it, across its track", **OF_WAKE),
    number("bow_wave", "Bow Wave", "A factor on the white water where it pushes through", **OF_WAKE),
    number("splash", "Spray", "A factor on the spray that it throws", **OF_WAKE),
    number("trail", "Trail", "A factor on the churned water behind it", **OF_WAKE),
    number("slick", "Slick", "A factor on the smooth lane that it leaves. Above 1, that lasts longer", **OF_WAKE),
)
# fmt: on
