"""File > Import > Height Map."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, IntProperty, StringProperty

from ...sim.maps.terrain import MOST_VERTICES, RAW, READERS, Wishes
from ..authoring import create
from ..authoring.height_map import terrain_from_map
from ..reading.placement import metres_per_unit
from .actions import Action

SUFFIXES = (*READERS, *RAW, ".png", ".exr", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".hdr")
ASKED = {"SKIP_SAVE"}  # whether it was given matters, so the last file's is not remembered


class ImportHeightMap(Action, bpy.types.Operator):
    """Make terrain from a GeoTIFF, an Esri grid, an .xyz list, a game engine's raw map, a web tile or an image"""

    bl_idname, bl_label = "swashline.import_height_map", "Import Height Map"
    filepath: StringProperty(subtype="FILE_PATH")
    filter_glob: StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
    encoding: EnumProperty(
        name="Values",
        description="What the file's numbers are",
        items=[
            ("AUTO", "Auto", "As the file says. An image is a range"),
            ("METRES", "Metres", ""),
            ("FEET", "Feet", ""),
            ("RANGE", "Range", "From the height of black to the height of white"),
            ("TERRAIN_RGB", "Terrain-RGB", "A web tile in tenths of a metre"),
            ("TERRARIUM", "Terrarium", "A web tile in 256ths of a metre"),
        ],
        options=ASKED,
    )
    width: FloatProperty(
        name="Width",
        description="Of the whole map. Unless you change it, a file keeps its own",
        default=500,
        min=1e-3,
        unit="LENGTH",
        options=ASKED,
    )
    low: FloatProperty(
        name="Height at 0",
        description="The height of black. Changing it makes the values a range",
        default=-10,
        unit="LENGTH",
        options=ASKED,
    )
    high: FloatProperty(
        name="Height at 1",
        description="The height of white. Changing it makes the values a range",
        default=40,
        unit="LENGTH",
        options=ASKED,
    )
    columns: IntProperty(name="Columns", description="Of a raw file that is not square", min=0, options=ASKED)
    most_vertices: IntProperty(
        name="Most Vertices",
        description="A larger map is thinned away from the shore",
        default=MOST_VERTICES,
        min=1000,
        max=50_000_000,
    )

    def invoke(self, context: Any, event: Any) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def act(self, context: Any) -> None:
        unit, given = metres_per_unit(context.scene), self.properties.is_property_set
        encoding = "RANGE" if self.encoding == "AUTO" and (given("low") or given("high")) else self.encoding
        lengths = (unit * length for length in (self.low, self.high, self.width))
        wishes = Wishes._make([encoding, *lengths, not given("width"), self.columns, self.most_vertices])
        terrain, notes = terrain_from_map(Path(bpy.path.abspath(self.filepath)), wishes, unit)
        context.collection.objects.link(terrain)
        create.select_only(context, terrain)
        if notes:
            self.report({"INFO"}, " ".join(notes))


CLASSES = (ImportHeightMap,)
