// Loads the export into three.js.
import * as THREE from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const fetched = (name) => new URL(name, import.meta.url).href;
const text = async (name) => (await fetch(fetched(name))).text();

async function numbers(loader, name, filter) {
  const texture = await loader.loadAsync(fetched(name));
  const colorSpace = THREE.NoColorSpace;
  return { value: Object.assign(texture, { colorSpace, generateMipmaps: false, minFilter: filter, magFilter: filter }) };
}

export async function loadFlipbook() {
  const [manifest, model, vertexShader, fragmentShader, offsets, shading, flow] = await Promise.all([
    text("flipbook.json").then(JSON.parse),
    new GLTFLoader().loadAsync(fetched("water.glb")),
    text("water.vert"),
    text("water.frag"),
    numbers(new EXRLoader(), "offset.exr", THREE.NearestFilter),
    numbers(new THREE.TextureLoader(), "shading.png", THREE.LinearFilter),
    numbers(new THREE.TextureLoader(), "flow.png", THREE.LinearFilter),
  ]);
  const uniforms = { offsets, shading, flow, time: { value: 0 }, sun: { value: new THREE.Vector3(0.5, 0.7, 0.5) } };
  for (const name of ["frames", "seconds", "tiles", "scale", "fastest", "deepest"]) {
    uniforms[name] = { value: manifest[name] };
  }
  const water = model.scene.children.find((child) => child.geometry.hasAttribute("uv1"));
  water.material = new THREE.ShaderMaterial({ uniforms, vertexShader, fragmentShader, transparent: true });
  water.material.defines = { USE_UV1: "" };
  return { scene: model.scene, water, uniforms, manifest };
}
