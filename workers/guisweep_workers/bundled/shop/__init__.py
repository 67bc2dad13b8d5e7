"""A small shop with twelve planted faults. Each is marked "Planted", and must not be mended."""
