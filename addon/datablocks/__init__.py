"""From a `Setup` and its frames to Blender's meshes, objects and images."""
