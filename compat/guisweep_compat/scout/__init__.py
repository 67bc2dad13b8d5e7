"""The parts of scout's first revision, for programs that import them. No tool uses them."""
