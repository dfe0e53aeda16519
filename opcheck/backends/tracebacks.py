"""Where an exception of a kernel came from."""

import traceback
from pathlib import Path

_OWN_FOLDER = str(Path(__file__).parent.parent) + "/"
_MOST_FRAMES, _LONGEST_MESSAGE = 40, 4000


def kernel_frames(error: BaseException) -> traceback.StackSummary:
    """Without those of opcheck that led to the kernel."""
    frames = traceback.extract_tb(error.__traceback__)
    first = next(
        (place for place, frame in enumerate(frames) if not frame.filename.startswith(_OWN_FOLDER)), len(frames)
    )
    return traceback.StackSummary.from_list(frames[first:][-_MOST_FRAMES:])


def traceback_text(error: BaseException) -> str:
    lines = ["Traceback (most recent call last):\n", *kernel_frames(error).format()]
    return "".join(lines) + "".join(traceback.format_exception_only(type(error), error))[:_LONGEST_MESSAGE].rstrip()
