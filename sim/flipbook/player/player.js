// Plays the loop. Drag to orbit, and scroll to come closer.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { loadFlipbook } from "./flipbook.js";

const { scene: coast, water, uniforms, manifest } = await loadFlipbook();
const sun = new THREE.DirectionalLight(0xfff0d8, 2.6);
sun.position.copy(uniforms.sun.value);
const scene = new THREE.Scene().add(coast, sun, new THREE.HemisphereLight(0xbcd4f0, 0x8a7a60, 1.1));
scene.background = new THREE.Color(0.62, 0.74, 0.87);

const span = Math.max(...manifest.size) * water.scale.x;
const camera = new THREE.PerspectiveCamera(45, 1, span / 100, span * 400);
camera.position.copy(water.position).addScaledVector(new THREE.Vector3(0, 0.25, 0.6), span);
const renderer = new THREE.WebGLRenderer({ antialias: true });
const controls = new OrbitControls(camera, renderer.domElement);
controls.target.copy(water.position);
controls.update();

function resize() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();
document.querySelector("#help").replaceWith(renderer.domElement);
renderer.setAnimationLoop((milliseconds) => {
  uniforms.time.value = (milliseconds / 1000) % manifest.seconds;
  renderer.render(scene, camera);
});
