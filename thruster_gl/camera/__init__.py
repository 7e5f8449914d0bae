"""Target following, screen shake and zoom pulses, independent of any host and of OpenGL."""
