"""Makes a sweep anew from what its store holds."""
