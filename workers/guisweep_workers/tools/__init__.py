"""The testing tools, one module each."""
