// Moves each vertex by its pixel of offset.exr, between two frames. uv1 is the glTF's second UV.
uniform sampler2D offsets;
uniform float time, seconds, frames;
uniform vec2 tiles;

varying vec2 before, after;
varying float share;
varying vec3 local, toEye;

vec2 inFrame(float frame) {
  float row = floor((frame + 0.5) / tiles.x);
  vec2 fromTop = (vec2(frame - row * tiles.x, row) + uv1) / tiles;
  return vec2(fromTop.x, 1.0 - fromTop.y); // Leave y as it is where textures start at the top
}

void main() {
  float frame = min(fract(time / seconds) * frames, frames - 1e-3);
  share = fract(frame);
  before = inFrame(floor(frame));
  after = inFrame(frame + 1.0 < frames ? floor(frame) + 1.0 : 0.0);
  local = position + mix(texture2D(offsets, before).xyz, texture2D(offsets, after).xyz, share);
  toEye = (inverse(modelMatrix) * vec4(cameraPosition, 1.0)).xyz - local;
  gl_Position = projectionMatrix * modelViewMatrix * vec4(local, 1.0);
}
