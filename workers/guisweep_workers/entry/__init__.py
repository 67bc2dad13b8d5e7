"""What the platform calls besides the runner: checks, installs and shared resources."""
