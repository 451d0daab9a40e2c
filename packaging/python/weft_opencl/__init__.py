"""The Weft OpenCL driver and its compiler. PyOpenCL finds the driver without importing this package."""

import os
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).resolve().parent
"""The installation, with `bin/weftc`, `lib/libweft.so` and the CMake package."""


def _become(name: str) -> NoReturn:
    program = str(PREFIX / "bin" / name)
    os.execv(program, [program, *sys.argv[1:]])


def run_weftc() -> NoReturn:
    """Becomes the compiler, with this process's arguments."""
    _become("weftc")


def run_weft() -> NoReturn:
    """Becomes the `weft` command, with this process's arguments."""
    _become("weft")
