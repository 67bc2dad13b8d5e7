"""Apps that are simulated for trying and testing: the maze and the stand-in phone."""
