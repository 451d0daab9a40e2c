"""The Weft OpenCL driver and its compiler. PyOpenCL finds the driver without importing this package."""

import os
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).resolve().parent
"""The installation, with `bin/weftc`, `lib/libweft.so` and the CMake package."""


def run_weftc() -> NoReturn:
    """Becomes the compiler, with this process's arguments."""
    compiler = str(PREFIX / "bin/weftc")
    os.execv(compiler, [compiler, *sys.argv[1:]])
