"""Tools that are other people's programs, with the files that attach them to an app."""

from guisweep_workers.tools.outside.tool import OutsideTool

__all__ = ["OutsideTool"]
