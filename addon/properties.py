"""The settings that a .blend stores: `object.swashline` on a water, `object.swashline_body` on the rest."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..sim.seabed import SIDES
from ..sim.setup import MOST_DROPS, MOST_FRAMES

VERSION = 2
CHILDREN = ("seabed", "spray_object", "white_water_object")  # the settings that point to a water's own objects
FIXED: set[str] = set()  # no keyframes: a change means another sea


def _number(name: str, tip: str, default: float, low: float = 0.0, high: float = 1e6, **more: Any) -> Any:
    return FloatProperty(name=name, description=tip, default=default, min=low, max=high, **more)


def _seconds(name: str, tip: str, default: float, high: float = 1e6, **more: Any) -> Any:
    return _number(name, tip, default, 0.01, high, subtype="TIME_ABSOLUTE", unit="TIME_ABSOLUTE", **more)


def _choice(name: str, tip: str, *items: tuple[str, str, str], **more: Any) -> Any:
    return EnumProperty(name=name, description=tip, items=items, options=FIXED, **more)


def _angle(name: str, tip: str, default: float = 0.0, **more: Any) -> Any:
    return FloatProperty(name=name, description=tip, default=default, subtype="ANGLE", **{"options": FIXED} | more)


def _set_level(settings: Any, level: float) -> None:
    settings.id_data.location.z = level


_SPECTRA = (
    ("JONSWAP", "JONSWAP", "A growing sea, with a sharp peak and clear sets"),
    ("PIERSON_MOSKOWITZ", "Pierson-Moskowitz", "A fully developed, more confused sea"),
    ("TMA", "TMA", "JONSWAP, corrected for shallow water"),
)
_DETAIL = (
    ("QUARTER", "Quarter", "Every fourth vertex"),
    ("HALF", "Half", "Every second vertex"),
    ("FULL", "Full", "One vertex a cell"),
    ("DOUBLE", "Double", "Subdivided. In the viewport it also shows the raised white water"),
)
DETAIL_LEVELS = {item[0]: level for level, item in enumerate(_DETAIL, -2)}


class SwashlineLink(bpy.types.PropertyGroup):
    object: PointerProperty(name="Object", type=bpy.types.Object)


class SwashlineWave(bpy.types.PropertyGroup):
    amplitude: _number("Amplitude", "Half the height from trough to crest", 0.4, unit="LENGTH", options=FIXED)
    wavelength: _number("Wavelength", "From crest to crest, in the open sea", 40, 1e-3, unit="LENGTH", options=FIXED)
    direction: _angle("Direction", "The way the wave travels, from +X towards +Y")
    steepness: _number("Steepness", "0 is a sine; 1 would make the crest a cusp", 0.2, high=1, options=FIXED)
    phase: _angle("Phase", "Where the wave is in its cycle at the start")


class SwashlineImage(bpy.types.PropertyGroup):
    image: PointerProperty(type=bpy.types.Image)


class SwashlineBake(bpy.types.PropertyGroup):
    """The bake that a water plays. Its folder is that of its images, which Blender keeps track of."""

    images: CollectionProperty(type=SwashlineImage)
    # An image that is never shown, whose path is the folder. Of a sequence, blender-asset-tracer 2 packs one file.
    folder_link: PointerProperty(type=bpy.types.Image)
    stamp: IntProperty()
    first_frame: IntProperty()
    frames: IntProperty()
    looped: BoolProperty()
    fingerprint: StringProperty()
    model: IntProperty(default=1)
    layout: StringProperty()


class SwashlineBody(bpy.types.PropertyGroup):
    role: _choice(
        "Role",
        "What the object does to the water",
        ("SOURCE", "Source or Drain", "Adds or removes water under the object"),
        ("VOLUME", "Starting Volume", "The object starts full of water, down to the ground"),
        ("FLOAT", "Float", "Rides the waves"),
        ("CALM", "Calm or Raise", "Scales the sea under the object"),
    )
    rate: _number("Flow", "Cubic metres a second. Negative for a drain", 2.0, -1e6)
    speed: _number("Speed", "How fast the water leaves, along the object's X axis", 0.0, unit="VELOCITY")
    dye: _number("Dye", "The tracer in the water that it adds", 0.0, high=1)
    wave_scale: _number("Wave Scale", "0 is flat calm; above 1 is rougher", 0.0, high=4, options=FIXED)
    density: _number(
        "Density", "Relative to water: the share of its volume that sits under", 0.4, 0.02, 20, options=FIXED
    )
    ballast: _number(
        "Ballast", "How far its weight lies below its middle. More keeps it upright", 0.3, high=1, options=FIXED
    )
    drag: _number("Drag", "Resistance to fast motion through the water", 1.0, high=20, options=FIXED)
    damping: _number("Damping", "How quickly bobbing dies away", 0.4, high=1.5, options=FIXED)
    motion: _choice(
        "Motion",
        "What decides where the float goes",
        ("FREE", "Drift", "The water alone"),
        ("GUIDED", "Keep Path", "Its own animation gives its place and heading; it heaves, pitches and rolls"),
        ("MOORED", "Moored", "It drifts on a line about where it starts"),
    )
    line: _number("Line", "How far a moored float may drift", 2.0, unit="LENGTH", options=FIXED)


class SwashlineSettings(bpy.types.PropertyGroup):
    version: IntProperty(description="Of these settings. 0 on an object that is not a water", options=FIXED)
    identity: StringProperty(description="Tells a water from its duplicates")
    terrain: CollectionProperty(type=SwashlineLink)
    bodies: CollectionProperty(type=SwashlineLink)
    obstacles: PointerProperty(
        name="Obstacles", description="Meshes, still or moving, that push the water", type=bpy.types.Collection
    )
    seabed: PointerProperty(type=bpy.types.Object)
    spray_object: PointerProperty(type=bpy.types.Object)
    white_water_object: PointerProperty(type=bpy.types.Object)
    wet_group: PointerProperty(type=bpy.types.NodeTree)
    wet_image: PointerProperty(type=bpy.types.Image)
    bake: PointerProperty(type=SwashlineBake)

    mode: _choice(
        "Mode",
        "How the surf is made",
        ("SIMULATED", "Simulated", "Solve the flow: breaking, swash, rivers, wakes and spray"),
        ("INSTANT", "Instant", "Any frame at once, with no simulation. For layout and long coasts"),
    )
    device: _choice(
        "Device",
        "Where the water is computed",
        ("AUTO", "Auto", "The GPU if it works, otherwise the CPU"),
        ("CPU", "CPU", ""),
        ("CUDA", "CUDA", "An NVIDIA GPU"),
    )
    cell_size: _number(
        "Cell Size",
        "Smaller is finer and slower. A third of the wave height is good",
        0.5,
        unit="LENGTH",
        precision=3,
        step=1,
        options=FIXED,
    )
    scale: _number(
        "Scale",
        "1 is life size. At 0.1 the scene is a miniature, whose water has the color and foam of one ten times as large",
        1.0,
        1e-4,
        100,
        soft_max=1,
        precision=3,
        options=FIXED,
    )
    sea: BoolProperty(
        name="Sea",
        description="Off for a valley, a river or a dam: the only water is what sources, volumes and rain bring",
        default=True,
        options=FIXED,
    )
    size: FloatVectorProperty(
        name="Size",
        description="Of the simulated domain",
        size=2,
        default=(200, 200),
        min=0,
        subtype="XYZ_LENGTH",
        options=FIXED,
    )
    sea_level: FloatProperty(
        name="Sea Level",
        description="The height of still water",
        unit="LENGTH",
        options=FIXED,
        get=lambda self: self.id_data.location.z,
        set=_set_level,
    )
    walls: EnumProperty(
        name="Walls",
        description="Sides that hold the water in. The rest are open sea",
        items=[(side.upper(), side.title(), "") for side in SIDES],
        options={"ENUM_FLAG"},
    )
    start_frame: IntProperty(
        name="Start Frame",
        description="Where the water's time begins, unless the scene starts earlier",
        default=1,
        options=FIXED,
    )
    warm_up: _number(
        "Warm-up", "Wave periods simulated before the first frame. With no sea, seconds", 3.0, high=3600, options=FIXED
    )

    wave_height: _number("Wave Height", "The significant height in the open sea", 1.4, unit="LENGTH", precision=2)
    wave_period: _seconds("Wave Period", "Seconds between the main waves", 9.0, 1e4, soft_max=20, options=FIXED)
    wave_direction: _angle("Direction", "The way the waves travel, from +X towards +Y")
    wave_spread: _angle("Spread", "How much the direction varies. Less gives longer crests", 0.17, min=0, max=1.5)
    spectrum: _choice("Spectrum", "How the swell's energy is shared among periods", *_SPECTRA)
    sea_type: _choice(
        "Waves",
        "What the sea is made of",
        ("SPECTRUM", "Spectrum", "A swell and a wind sea"),
        ("LIST", "List", "Your own Gerstner waves"),
    )
    waves: CollectionProperty(type=SwashlineWave)
    wind_sea: _choice(
        "Wind Sea",
        "The short waves on top of the swell",
        ("AUTO", "Follow Swell", "A quarter of the swell's height"),
        ("SPEED", "Wind Speed", "Grown by a wind over a fetch"),
        ("CUSTOM", "Height and Period", ""),
        ("NONE", "None", ""),
    )
    wind_speed: _number("Wind Speed", "Metres a second, 10 m above the sea", 7.0, 0.1, 60, options=FIXED)
    wind_fetch: _number("Fetch", "Kilometres of open water that the wind has crossed", 15.0, 0.001, 1e4, options=FIXED)
    wind_height: _number("Height", "The wind sea's significant height", 0.35, unit="LENGTH", options=FIXED)
    wind_period: _seconds("Period", "The wind sea's peak period, in seconds", 2.6, 1e3, options=FIXED)
    wind_angle: _angle("Wind Angle", "The wind's direction, measured from the swell's", 0.45)
    wind_spectrum: _choice("Spectrum", "How the wind sea's energy is shared among periods", *_SPECTRA)
    choppiness: _number(
        "Choppiness", "How sharp the crests are. The surface never folds", 1.0, high=1, subtype="FACTOR", options=FIXED
    )
    whitecaps: _number("Whitecaps", "A factor on how much open water breaks", 1.0, high=100, soft_max=5, options=FIXED)
    seed: IntProperty(name="Seed", description="Another sea of the same kind", min=0, options=FIXED)
    calm_attribute: StringProperty(
        name="Painted Calm", description="A vertex group or attribute of the terrain that scales the waves"
    )
    painted_wave_scale: _number("Painted Scale", "The factor on the waves where that is 1", 0.0, high=4, options=FIXED)

    scene_gravity: BoolProperty(
        name="Scene Gravity", description="Use the scene's gravity", default=True, options=FIXED
    )
    gravity: _number("Gravity", "Metres a second squared", 9.81, 0.01, 1000)
    time_scale: _number("Time Scale", "Below 1 is slow motion", 1.0, high=100, soft_max=4)
    tide: _number("Tide", "The sea's height above sea level", 0.0, -1e6, unit="LENGTH")
    wind_push: _number(
        "Wind Push", "The speed of a wind that drags the water and the spray along", 0.0, unit="VELOCITY"
    )
    current: FloatVectorProperty(
        name="Current", description="A steady flow through the open sides", size=2, subtype="VELOCITY"
    )
    rain: _number("Rain", "Millimetres an hour", 0.0, high=1e5)
    friction: _number(
        "Friction", "Manning's n: 0.01 is smooth, 0.02 sand, 0.05 boulders", 0.02, high=1, precision=3, step=0.1
    )
    friction_attribute: StringProperty(
        name="Painted Friction", description="A vertex group or attribute of the terrain that roughens it"
    )
    painted_friction: _number(
        "Painted Factor", "The factor on the friction where that is 1", 5.0, high=100, options=FIXED
    )
    damping: _number("Damping", "The rate, per second, at which all motion dies away", 0.0, high=100, step=1)
    soak: _number("Soak", "How fast thin swash sinks into the beach", 1.0, high=100)
    dispersion: BoolProperty(
        name="Dispersion", description="Keeps swell in shape. Without it floods run faster to compute", default=True
    )
    breaking_onset: _number("Breaking Onset", "Lower makes waves break earlier", 0.58, 0.1, 3)
    min_depth: _number(
        "Minimum Depth",
        "Thinner water does not flow. 0 is a millimetre, times the scale",
        0.0,
        unit="LENGTH",
        precision=4,
        step=0.1,
    )
    max_speed: _number("Speed Limit", "The water's greatest speed. 0 for none", 0.0, unit="VELOCITY")
    max_acceleration: _number(
        "Acceleration Limit", "The water's greatest acceleration. 0 for none", 0.0, unit="ACCELERATION"
    )
    foam_life: _seconds("Foam Life", "Seconds for which lace lingers", 8.0, 1000)
    drying_time: _seconds("Drying Time", "Seconds for which the ground stays wet", 40.0)
    stirring: _number("Stirred Sand", "How much sand the surf lifts into the tracer", 1.0, high=20)
    tracer_life: _seconds("Tracer Life", "Seconds for sand to settle or dye to fade", 25.0)

    spray: BoolProperty(name="Spray", description="Throw particles from crests, rocks, hulls and ledges", options=FIXED)
    spray_particles: IntProperty(
        name="Particles",
        description="The most that can be in the air",
        default=300_000,
        min=1,
        max=MOST_DROPS,
        options=FIXED,
    )
    spray_amount: _number("Amount", "How readily the water throws spray", 1.0, high=10, options=FIXED)
    spray_size: _number("Drop Size", "A factor on the drawn size. It needs no new bake", 1.0, high=20, options=FIXED)

    white_water: _number(
        "White Water",
        "A factor on how high thick foam billows in renders. It needs no new bake",
        1.0,
        high=4,
        options=FIXED,
    )
    viewport_detail: _choice("Viewport", "The mesh's density in the viewport", *_DETAIL, default="FULL")
    render_detail: _choice("Render", "The mesh's density in renders", *_DETAIL, default="FULL")
    under_water: BoolProperty(
        name="Under Water View", description="Absorb light for a camera under the surface. Slower", options=FIXED
    )

    cache_dir: StringProperty(
        name="Cache",
        description="Each bake gets its own folder in here",
        default="//swashline_cache",
        subtype="DIR_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    loop: BoolProperty(name="Loop", description="Bake a seamless loop in place of the scene's range", options=FIXED)
    loop_frames: IntProperty(
        name="Length", description="Frames in the loop", default=480, min=8, max=MOST_FRAMES, options=FIXED
    )
    bake_offset: _number("Offset", "Play the bake this many frames later", 0.0, -1e6, options=FIXED)
    bake_speed: _number("Speed", "Play the bake faster or slower", 1.0, 0.001, 1000, options=FIXED)


CLASSES = (SwashlineLink, SwashlineImage, SwashlineWave, SwashlineBake, SwashlineBody, SwashlineSettings)


def attach() -> None:
    bpy.types.Object.swashline = PointerProperty(type=SwashlineSettings)
    bpy.types.Object.swashline_body = PointerProperty(type=SwashlineBody)


def detach() -> None:
    del bpy.types.Object.swashline, bpy.types.Object.swashline_body


def is_water(item: Any) -> bool:
    return item is not None and item.type == "MESH" and item.swashline.version > 0


def waters(objects: Any) -> list[Any]:
    """Those that this file can change. A linked water plays its bake, which needs no help."""
    return [item for item in objects if is_water(item) and not item.library]


def linked(links: Any) -> list[Any]:
    """The objects of a list that have not been deleted."""
    return [link.object for link in links if link.object and link.object.users_collection]
