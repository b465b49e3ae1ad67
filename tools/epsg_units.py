"""Write sim/maps/epsg_units.json from the EPSG Dataset that rasterio carries. A GeoTIFF may give only its code."""

import json
import sqlite3
from pathlib import Path

import rasterio

TARGET = Path(__file__).resolve().parents[1] / "sim" / "maps" / "epsg_units.json"
CODES = """
SELECT DISTINCT CAST(system.code AS INTEGER)
FROM (SELECT auth_name, code, coordinate_system_code FROM projected_crs
      UNION SELECT auth_name, code, coordinate_system_code FROM vertical_crs) AS system
JOIN axis ON axis.coordinate_system_code = system.coordinate_system_code AND axis.coordinate_system_auth_name = 'EPSG'
JOIN unit_of_measure AS unit ON unit.code = axis.uom_code AND unit.auth_name = 'EPSG'
WHERE system.auth_name = 'EPSG' AND {} ORDER BY 1
"""
KINDS = {"feet": "unit.conv_factor BETWEEN 0.304 AND 0.305", "depths": "axis.orientation = 'down'"}

if __name__ == "__main__":
    database = sqlite3.connect(next(Path(rasterio.__file__).parent.rglob("proj.db")))
    found = {kind: [code for (code,) in database.execute(CODES.format(test))] for kind, test in KINDS.items()}
    TARGET.write_text(json.dumps({"source": "The EPSG Dataset, by IOGP"} | found) + "\n", encoding="utf-8")
