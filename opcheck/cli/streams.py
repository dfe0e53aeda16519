"""Standard output and error that do not end a run when the disk is full or the terminal has gone."""

import io
import sys
from typing import Any


class GuardedStream(io.FileIO):
    """Keeps the error of a failed write, so that the report files are still written."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:  # the reader wants no more
            raise
        except OSError as error:
            self.error = error
            return len(data)


def guard_standard_streams() -> GuardedStream:
    """Returns what lies under standard output."""
    guarded = [GuardedStream(descriptor, "w", closefd=False) for descriptor in (1, 2)]
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(io.BufferedWriter(raw), stream.encoding, "backslashreplace", line_buffering=True)
        for raw, stream in zip(guarded, (sys.stdout, sys.stderr), strict=True)
    )
    return guarded[0]
