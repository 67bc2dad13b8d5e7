"""Finds the user's own code in the traceback of a tool that raised."""

import sysconfig
import traceback
from pathlib import Path
from types import FrameType

_PACKAGES = ("guisweep", "guisweep_workers", "guisweep_compat")
_LIBRARIES = ("<", *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))
_MAX_FRAMES = 10


def users_frames(error: BaseException, target: str) -> traceback.StackSummary:
    """The last frames that are in no library. The package of the tool's `target` is not one."""

    def is_users(frame: FrameType) -> bool:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_library = frame.f_code.co_filename.startswith(_LIBRARIES)
        return package not in _PACKAGES and (package == target.partition(".")[0] or not is_library)

    frames = [place for place in traceback.walk_tb(error.__traceback__) if is_users(place[0])]
    return traceback.StackSummary.extract(iter(frames[-_MAX_FRAMES:]))


def one_line_reason(error: BaseException, frames: traceback.StackSummary) -> str:
    """Names the last of `frames`, or else the place that raised."""
    place = (frames or traceback.extract_tb(error.__traceback__))[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno})"
