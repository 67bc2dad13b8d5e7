"""Apps that are simulated from captures, for pre-training and tuning without a browser."""
