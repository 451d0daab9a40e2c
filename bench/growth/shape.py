"""What a module of shapes gives the driver. Each `*_shapes.py` in this folder has a list named SHAPES."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float  # of CPU time
    peak_bytes: int
    descriptors: int = 0  # must not grow at all


class Failure(Exception):
    """A process failed or ran out of time."""


@dataclass(frozen=True)
class Place:
    """Where one size of one shape runs."""

    build: Path  # holds bin/, lib/ and vendors/
    scratch: Path  # an empty folder, and the process's working directory
    timeout: float

    def run(self, command: Command) -> tuple[Measurement, str]:
        """The cost of a fresh process and of the children that it waited for, and its output."""
        variables = {"OCL_ICD_VENDORS": f"{self.build}/vendors/", "WEFT_CACHE_DIR": f"{self.scratch}/cache"}
        with (
            tempfile.TemporaryFile("w+") as output,
            subprocess.Popen(
                command, cwd=self.scratch, env=os.environ | variables, stdout=output, stderr=output
            ) as process,
        ):
            timer = threading.Timer(self.timeout, os.kill, (process.pid, signal.SIGKILL))
            timer.daemon = True
            timer.start()
            _, status, usage = os.wait4(process.pid, 0)
            is_late = timer.finished.is_set()
            timer.cancel()
            output.seek(0)
            text = output.read()
        if code := os.waitstatus_to_exitcode(status):
            raise Failure(f"over {self.timeout:g} s" if is_late else f"status {code} {text.strip()[-300:]}")
        return Measurement(usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10), text


@dataclass(frozen=True)
class Shape:
    """`prepare` gives a command to measure for a size, or a measurement. Size 0 is the fixed cost."""

    name: str
    base: int
    prepare: Callable[[int, Place], Command | Measurement]
