import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from map_files import EAST, HEIGHTS, NORTH, UTM, written
from PIL import Image
from rasterio import warp
from rasterio.transform import Affine
from swashline.sim.core.errors import InputError
from swashline.sim.maps.terrain import Wishes, read_terrain

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")


def read(path, **wishes):
    return read_terrain(path, Wishes(**wishes))


def upward_areas(mesh):
    starts = np.cumsum(mesh.sizes) - mesh.sizes
    following = np.arange(len(mesh.corners)) + 1
    following[starts + mesh.sizes - 1] = starts
    (x, y), (next_x, next_y) = (mesh.points[at, :2].astype(float).T for at in (mesh.corners, mesh.corners[following]))
    return np.add.reduceat(x * next_y - y * next_x, starts) / 2, np.column_stack(
        [mesh.corners, mesh.corners[following]]
    )


def require_the_slope(mesh, dx=5.0, dy=5.0, unit=1.0, lift=0.0, count=HEIGHTS.size, within=1e-3):
    x, y, z = mesh.points.T
    assert len(z) == count
    assert z == pytest.approx(unit * (3 * (x / dx + 29.5) + y / dy + 19.5 - 20 + lift), abs=within)
    assert upward_areas(mesh)[0].min() > 0


@pytest.mark.parametrize("kind", ["int16", "uint16", "int32", "uint32", "uint8", "float32", "float64"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        dict(endianness="big"),
        dict(compress="lzw", predictor=2),
        dict(compress="deflate", tiled=True, blockxsize=16, blockysize=32, bigtiff="yes"),
        dict(compress="zstd"),
        dict(compress="lerc"),
    ],
    ids=lambda options: options.get("compress", str(len(options))),
)
def test_geotiffs_keep_their_metres(tmp_path, kind, options):
    require_the_slope(read(written(tmp_path / "höhe.tif", HEIGHTS + 20, kind, **options)), lift=20)


def test_a_cloud_optimised_geotiff_with_a_floating_point_predictor(tmp_path):
    require_the_slope(read(written(tmp_path / "a.TIF", driver="COG", predictor="yes")))


@pytest.mark.parametrize(
    ("kind", "gap", "declared"),
    [
        ("float32", np.nan, True),
        ("int16", -500, True),
        ("float64", -1.7e308, True),
        ("float32", -9999, False),
        ("int16", -32768, False),
        ("float32", -3.4e38, False),
    ],
)
def test_no_data_is_left_out(tmp_path, kind, gap, declared):
    values = np.where((EAST < 10) & (NORTH < 5), gap, HEIGHTS)
    require_the_slope(read(written(tmp_path / "a.tif", values, kind, nodata=gap if declared else None)), count=2350)


def test_scales_units_and_turned_grids(tmp_path):
    path = tmp_path / "a.tif"
    require_the_slope(read(written(path, (HEIGHTS + 100) * 10, "uint16", tags=dict(scales=[0.1], offsets=[-100]))))
    require_the_slope(read(written(path, tags=dict(units=["ft"]))), unit=0.3048)
    require_the_slope(read(written(path, HEIGHTS[::-1], transform=Affine(5, 0, 5e5, 0, 5, 4e6))))
    require_the_slope(read(written(path, HEIGHTS.T, transform=Affine(0, 5, 5e5, -5, 0, 4e6))))
    foot = 1200 / 3937
    require_the_slope(read(written(path, -HEIGHTS, crs="EPSG:32618+5715")))  # depths
    require_the_slope(read(written(path, crs="EPSG:32618+8228")), unit=foot)
    require_the_slope(read(written(path, crs="EPSG:2264+5703")), 5 * foot, 5 * foot)
    require_the_slope(read(written(path, crs="EPSG:2264+6360")), 5 * foot, 5 * foot, foot)
    with pytest.raises(InputError, match="Set Values to Metres or Feet"):
        read(written(path, crs="EPSG:2264", geotiff_version="1.1"))
    require_the_slope(read(path, encoding="METRES"), 5 * foot, 5 * foot)


@pytest.mark.parametrize("driver", ["GTiff", "AAIGrid", "XYZ"])
@pytest.mark.parametrize(
    ("crs", "transform"),
    [
        ("EPSG:32618", UTM),
        ("EPSG:4326", Affine(1e-4, 0, -9.1, 0, -1e-4, 54.3)),
        ("EPSG:3857", Affine(9, 0, 1e6, 0, -9, 7e6)),
    ],
    ids=["projected", "degrees", "web"],
)
def test_a_map_has_its_size_on_the_ground(tmp_path, driver, crs, transform):
    path = written(
        tmp_path / f"a.{dict(GTiff='tif', AAIGrid='asc', XYZ='xyz')[driver]}",
        crs=crs,
        transform=transform,
        driver=driver,
    )
    if driver == "XYZ" and crs == "EPSG:3857":  # which has no way of saying so
        return require_the_slope(read(path), 9, 9)
    x, y = zip(*(transform @ place for place in ((30, 20), (31, 20), (30, 21))), strict=True)
    (longitude,), (latitude,) = warp.transform(crs, "EPSG:4326", x[:1], y[:1])
    east, north = warp.transform(crs, f"+proj=aeqd +lat_0={latitude} +lon_0={longitude} +datum=WGS84", x, y)
    require_the_slope(read(path), np.hypot(east[1], north[1]), np.hypot(east[2], north[2]), within=0.3)


@pytest.mark.parametrize(
    ("head", "line"),
    [
        ("", "{x} {y} {z}"),
        ("Survey of the bay\r\n\r\nX,Y,Z\r\n", "{x}.0,{y}.0,{z}.0\r"),
        ("\ufeffRechts;Hoch;Höhe\n", "{x},0;{y},0;{z},0"),
        ("id\tNorthing (m)\tEasting (m)\tDepth\n", "7\t{y}\t{x}\t{depth}\n"),
        ('"x","y","z"\n', '"{x}","{y}","{z}"'),
    ],
)
def test_lists_of_points_as_people_save_them(tmp_path, head, line):
    rows = np.random.default_rng(0).permutation(
        np.column_stack([part.ravel() for part in (5 * EAST, 5 * NORTH, HEIGHTS)]).astype(int)
    )
    (path := tmp_path / "a.xyz").write_bytes(
        (head + "\n".join(line.format(x=x, y=y, z=z, depth=-z) for x, y, z in rows)).encode()
    )
    require_the_slope(read(path))


def test_web_tiles(tmp_path):
    for name, numbers in dict(rgb=(HEIGHTS + 10_000) * 10, terrarium=(HEIGHTS + 32_768) * 256).items():
        Image.fromarray(np.dstack([numbers.astype(int) >> shift & 255 for shift in (16, 8, 0)]).astype("u1")).save(
            path := tmp_path / f"{name}.png"
        )
        require_the_slope(read(path, width=295.0, keeps_size=False))
        assert "Set Width" in read(path).notes[0]


@pytest.mark.parametrize(
    ("name", "kind", "side"), [("a.r16", "<u2", 40), ("a.raw", ">u2", 33), ("a.raw", "<f4", 33), ("a.raw", "u1", 40)]
)
def test_raw_maps(tmp_path, name, kind, side):
    shares = np.hypot(*np.mgrid[:side, :side]) / (2 * side)
    (shares * {"u2": 65535, "f4": 1, "u1": 255}[kind[-2:]]).astype(kind).tofile(tmp_path / name)
    assert read(tmp_path / name).points[:, 2] == pytest.approx(50 * shares[::-1].ravel() - 10, abs=0.2)


def test_a_flat_sea_is_left_out_up_to_the_shore(tmp_path):
    lake = (abs(EAST - 40) < 4) & (abs(NORTH - 20) < 4)
    mesh = read(written(tmp_path / "a.tif", np.maximum(EAST - 20.0, 0) * ~lake))
    assert len(mesh.sizes) == 39 * 39
    assert mesh.points[:, 0].min() == 5 * (20 - 29.5)
    assert mesh.points[:, 2].min() == 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.asc", b"ncols 2\nnrows 2\ncellsize 1\n1 2\n3", "3 heights"),
        ("a.asc", b"ncols 2\nnrows 2\ncellsize 1\n1 2\n3 x", "line 5: 'x'"),
        ("a.asc", b"ncols 90000\nnrows 90000\ncellsize 1\n1", "limit"),
        ("a.asc", b"ncols 2\nnrows 2\ncellsize 1\nnodata_value 7\n7 7 7 7", "no data"),
        ("a.asc", b"ncols 2\nnrows 2\ncellsize 1\n1 2 3 218000", "218 km"),
        ("a.xyz", b"0 0 1\n1 0\n0 1 1", "line 2"),
        ("a.xyz", b"0 0 1\n1 0.3 1\n2.5 1 1\n7.1 9 1", "grid"),
        ("a.xyz", b"", "numbers"),
        ("a.csv", b"x,y,z\nn/a,0,1\n1,0,2\n0,1,1\n1,1,3", "line 2"),
        ("a.r16", bytes(32), "the same value in every pixel"),
        ("a.r16", bytes(24), "Set Columns"),
        ("a.tif", b"II*\0 nonsense", "not a TIFF"),
        ("a.png", b"nonsense", "not a height map"),
    ],
)
def test_bad_files_are_refused_with_their_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize("options", [{}, dict(compress="deflate"), dict(compress="lzw")])
def test_a_cut_download_is_refused(tmp_path, options):
    path = written(tmp_path / "a.tif", np.random.default_rng(0).random((60, 60)), **options)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(InputError, match="cut short"):
        read(path)


def test_a_dark_tiff_with_no_place_is_not_guessed_at(tmp_path):
    path = written(tmp_path / "a.tif", HEIGHTS + 20, "uint16", crs=None, transform=None)
    with pytest.raises(InputError, match="Set Values"):
        read(path)
    require_the_slope(read(path, encoding="METRES", width=295.0), lift=20)


@given(st.integers(150, 400), st.integers(150, 400), st.floats(0, 6.3), st.integers(15_000, 22_000))
def test_a_large_map_is_thinned_with_no_crack_and_a_whole_shore(tmp_path_factory, rows, columns, turn, most):
    y, x = np.mgrid[:rows, :columns]
    values = (x - columns / 2) * np.cos(turn) + (y - rows / 2) * np.sin(turn) + 0.3
    mesh = read(written(tmp_path_factory.getbasetemp() / "large.tif", values), most_vertices=most)
    areas, edges = upward_areas(mesh)
    assert 0.3 * most < len(mesh.points) <= most
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(25 * (rows - 1) * (columns - 1))
    sides, uses = np.unique(np.sort(edges), axis=0, return_counts=True)
    on_rim = abs(mesh.points[:, :2]) == 2.5 * (np.array([columns, rows]) - 1)
    assert on_rim[sides[uses == 1]].all(axis=1).any(axis=1).all()
    assert (abs(mesh.points[:, 2]) < 1).sum() == (abs(values.astype(np.float32)) < 1).sum()
