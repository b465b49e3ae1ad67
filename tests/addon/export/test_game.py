"""Export for Game Engine, played in a real browser."""

import functools
import http.server
import io
import json
import shutil
import subprocess
import threading

import bpy
import numpy as np
import pytest
from blender_scenes import add_water, attribute, baked, picture
from swashline.addon.datablocks.water_object import baked_layout, folder_of

# The sample's own vertex shader runs, and each vertex writes where it is to a pixel of its own.
PLACES = """async (times) => {
  const THREE = await import("three");
  const { water, uniforms } = await (await import("./flipbook.js")).loadFlipbook();
  const uv = water.geometry.attributes.uv1;
  const size = [0, 1].map((axis) => new Set(uv.array.filter((_, n) => n % 2 == axis)).size);
  const material = new THREE.ShaderMaterial({
    uniforms,
    defines: water.material.defines,
    vertexShader: water.material.vertexShader.replace(
      /gl_Position = .*/, "gl_Position = vec4(vec2(2, -2) * (uv1 - 0.5), 0, 1); gl_PointSize = 1.0;"),
    fragmentShader: "varying vec3 local; void main() { gl_FragColor = vec4(local.x, -local.z, local.y, 1); }",
  });
  const points = Object.assign(new THREE.Points(water.geometry.setIndex(null), material), { frustumCulled: false });
  const renderer = new THREE.WebGLRenderer(), target = new THREE.WebGLRenderTarget(...size, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  return times.map((time) => {
    const pixels = new Float32Array(4 * uv.count);
    uniforms.time.value = time;
    renderer.render(points, new THREE.Camera());
    renderer.readRenderTargetPixels(target, 0, 0, ...size, pixels);
    return Array.from(pixels);
  });
}"""


@pytest.fixture
def open_page():
    chromium, npm = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("npm")
    if not (chromium and npm):
        pytest.skip("needs Chromium and npm")
    from playwright.sync_api import sync_playwright

    def opened(folder):
        subprocess.run([npm, "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
        server.RequestHandlerClass = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        page, errors = browser.new_page(viewport={"width": 320, "height": 200}), []
        page.set_default_timeout(180_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        page.wait_for_selector("canvas")
        return page, errors

    with sync_playwright() as playwright, http.server.ThreadingHTTPServer(("127.0.0.1", 0), None) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])
        yield opened
        browser.close()
        server.shutdown()


def names():
    data = bpy.data
    return [one.keys() for one in (data.objects, data.meshes, data.materials, data.node_groups, data.collections)]


@pytest.mark.slow
def test_the_loop_plays_in_a_browser_within_a_centimetre_of_blender(scene, tmp_path, open_page):
    scene.render.fps = 4
    water = baked(tmp_path / "a.blend", loop=True, loop_frames=44)
    scene.frame_set(3)
    before = names()
    bpy.ops.swashline.export_game(filepath=str(tmp_path / "game"), frame_step=2)
    assert (names(), scene.frame_current, water.swashline.viewport_detail) == (before, 3, "CAMERA")

    page, errors = open_page(tmp_path / "game")
    first = picture(io.BytesIO(page.screenshot()))
    assert any(abs(picture(io.BytesIO(page.screenshot())) - first).max() > 30 for _ in range(50))
    water.swashline.viewport_detail, frames = "FULL", (1, 9, 43, 45, 61)  # the last two are in the second round
    found = np.reshape(page.evaluate(PLACES, [(frame - 1) / 4 for frame in frames]), (len(frames), -1, 4))
    expected = np.array([attribute(water, frame=frame) for frame in frames])
    assert np.ptp(expected[..., 2], axis=0).max() > 0.5
    print(f"Heights differ by at most {abs(found[..., 2] - expected[..., 2]).max() * 1000:.1f} mm")
    assert abs(found[..., :3] - expected).max() < 0.01
    assert errors == []


@pytest.mark.slow
def test_the_maps_hold_the_flow_and_the_foam_with_north_up(scene, tmp_path):
    water = baked(tmp_path / "a.blend", viewport_detail="FULL", bake_speed=0.5, bake_offset=2)
    bpy.ops.swashline.export_game(filepath="//game", frame_step=3)
    manifest, layout = json.loads((tmp_path / "game" / "flipbook.json").read_text()), baked_layout(water)
    assert (manifest["frames"], manifest["seconds"], manifest["loops"]) == (2, 0.5, False)
    flow, foam = (
        np.array([attribute(water, name, frame).reshape(*layout.mesh_shape, -1) for frame in (3, 9)])
        for name in ("velocity", "foam")
    )
    moving, still, mean_foam = (
        picture(tmp_path / "game" / f"{name}.png")[::-1] / 255 for name in ("flow", "flow_map", "foam_map")
    )
    for found, expected in ((np.hsplit(moving, 2)[1], flow[1]), (still, flow.mean(axis=0)[layout.domain])):
        assert (
            abs((found[..., :2] * 2 - 1) * manifest["fastest"] - expected[..., :2].clip(-8, 8) * (1, -1)).max() < 0.04
        )
    assert foam.max() > 0.5
    assert abs(np.hsplit(moving, 2)[1][..., 2:] - foam[1].clip(0, 1)).max() < 0.003
    assert abs(mean_foam - foam.clip(0, 1).mean(axis=0)[layout.domain]).max() < 0.003


@pytest.mark.slow
def test_an_export_loses_nothing_that_was_there(tmp_path):
    water, folder = baked(tmp_path / "a.blend"), tmp_path / "game"
    with pytest.raises(RuntimeError, match="Name a new folder"):
        bpy.ops.swashline.export_game(filepath=str(tmp_path))
    bpy.ops.swashline.export_game(filepath=str(folder))
    (folder / "water.frag").write_text("mine")
    bpy.ops.swashline.export_game(filepath=str(folder), frame_step=1)
    files = {path: path.read_bytes() for path in folder.iterdir()}
    assert (files[folder / "water.frag"], json.loads(files[folder / "flipbook.json"])["frames"]) == (b"mine", 6)

    water.modifiers.new("Mine", "DECIMATE").ratio = 0.5
    with pytest.raises(RuntimeError, match="modifier that you added"):
        bpy.ops.swashline.export_game(filepath=str(folder))
    (folder_of(water) / "surface_000001.exr").unlink()
    with pytest.raises(RuntimeError, match="Bake again to mend it"):
        bpy.ops.swashline.export_game(filepath=str(folder))
    assert {path: path.read_bytes() for path in folder.iterdir()} == files
    assert water.swashline.viewport_detail == "CAMERA"


def test_live_water_is_refused(tmp_path):
    add_water()
    with pytest.raises(RuntimeError, match="has no bake"):
        bpy.ops.swashline.export_game(filepath=str(tmp_path / "game"))
