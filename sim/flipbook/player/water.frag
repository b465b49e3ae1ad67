// Colour from depth, a reflected sky, and foam that the flow carries. All is in the water's own space.
uniform sampler2D shading, flow;
uniform float time, seconds, scale, fastest, deepest;
uniform vec3 sun;

varying vec2 before, after;
varying float share;
varying vec3 local, toEye;

vec3 now(sampler2D sheet) {
  return mix(texture2D(sheet, before).rgb, texture2D(sheet, after).rgb, share);
}

float luck(vec2 corner) {
  uvec2 bits = uvec2(ivec2(corner)) * uvec2(1597334673u, 3812015801u);
  return float((bits.x ^ bits.y) * 1597334673u >> 8) / 16777216.0;
}

float noise(vec2 place) {
  vec2 cell = floor(place), way = smoothstep(0.0, 1.0, fract(place)), step = vec2(1.0, 0.0);
  return mix(mix(luck(cell), luck(cell + step), way.x), mix(luck(cell + step.yx), luck(cell + 1.0), way.x), way.y);
}

// Near 0 along threads, and near 1 in the holes between them.
float lace(vec2 place) {
  const mat2 finer = mat2(1.7, 1.3, -1.3, 1.7);
  return abs(1.2 * noise(place) + 0.8 * noise(finer * place) - 1.0) * 1.3 + 0.4 * noise(finer * finer * place);
}

void main() {
  vec3 shape = now(shading), motion = now(flow), eye = normalize(toEye);
  vec2 tilt = shape.xy * 2.0 - 1.0, velocity = (motion.xy * 2.0 - 1.0) * fastest;
  float depth = shape.z * shape.z * deepest / scale, foam = motion.z;

  // Two copies of the pattern drift in turn, a whole number of times in the loop.
  float period = seconds / ceil(seconds / 1.5), phase = fract(time / period);
  vec2 place = local.xz / scale, drift = velocity * period / scale;
  vec2 one = place - drift * (phase - 0.5), other = place - drift * (fract(phase + 0.5) - 0.5) + 17.0;
  float turn = abs(2.0 * phase - 1.0), blur = smoothstep(0.2, 1.2, length(fwidth(place)));
  float pattern = mix(lace(0.6 * one), lace(0.6 * other), turn);
  float white = mix(smoothstep(-0.1, 0.2, 1.15 * foam - pattern) * min(6.0 * foam, 1.0), foam, blur);
  vec2 ripple = mix(vec2(noise(one), noise(one.yx)), vec2(noise(other), noise(other.yx)), turn) - 0.5;
  tilt += 0.16 * ripple * (1.0 - blur);

  vec3 normal = normalize(vec3(tilt.x, sqrt(max(1.0 - dot(tilt, tilt), 0.01)), tilt.y));
  vec3 mirrored = reflect(-eye, normal);
  vec3 sky = mix(vec3(0.62, 0.74, 0.87), vec3(0.14, 0.28, 0.58), sqrt(abs(mirrored.y)));
  sky += 60.0 * pow(max(dot(mirrored, normalize(sun)), 0.0), 500.0);
  float fresnel = 0.02 + 0.7 * pow(1.0 - max(dot(normal, eye), 0.0), 5.0), murk = 1.0 - exp(-0.9 * depth);
  vec3 body = mix(vec3(0.004, 0.045, 0.085), vec3(0.06, 0.3, 0.26), exp(-0.35 * depth));
  float cover = mix(murk, 1.0, fresnel);
  vec3 colour = mix(body * murk, sky, fresnel) / cover;
  colour = mix(colour, vec3(0.55 + 0.5 * max(dot(normal, normalize(sun)), 0.0)), white);
  gl_FragColor = vec4(colour, mix(cover, 1.0, white) * smoothstep(0.0, 0.02, depth));
  #include <colorspace_fragment>
}
