"""The apps that ship with guisweep, and the scripts that set up the installed ones."""
