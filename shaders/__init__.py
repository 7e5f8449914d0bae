"""The GLSL of thruster_gl, as a package so that `importlib.resources` finds it."""
