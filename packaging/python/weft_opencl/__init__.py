"""The Weft OpenCL driver and its compiler. PyOpenCL finds the driver without importing this package."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import NoReturn

PREFIX = Path(__file__).resolve().parent
"""The installation, with `bin/weftc`, `lib/libweft.so` and the CMake package."""


def _become(name: str, alias: str | None = None) -> NoReturn:
    program = str(PREFIX / "bin" / name)
    os.execv(program, [alias or program, *sys.argv[1:]])


def run_weftc() -> NoReturn:
    """Becomes the compiler, with this process's arguments."""
    _become("weftc")


def run_weft() -> NoReturn:
    """Becomes the `weft` command, with this process's arguments."""
    _become("weft")


def run_aoc() -> NoReturn:
    """Becomes the compiler, with the flags of Intel's `aoc`."""
    _become("weftc", "aoc")


def run_aocl() -> NoReturn:
    """Becomes the compiler, with the flags of Intel's `aocl`."""
    _become("weftc", "aocl")


def run_ioc64() -> NoReturn:
    """Becomes the compiler, with the flags of Intel's `ioc64`."""
    _become("weftc", "ioc64")
