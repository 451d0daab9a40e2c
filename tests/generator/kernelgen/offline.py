"""Compiles a program to a stored image, and runs that in another process, which may be an emulator."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np

import opencl

from . import model as m
from .builds import Build
from .datatypes import size_of
from .evaluation import Buffer
from .printing import KERNEL_NAME
from .running import GuardedArray


def execute(command: list[str], text: str = "") -> None:
    # The launcher must make do with the image's own code.
    environment = os.environ | {"WEFT_COMPILER": os.devnull}
    result = subprocess.run(command, input=text, text=True, capture_output=True, env=environment, check=False)
    if result.returncode:
        raise opencl.OpenCLError(f"exit status {result.returncode}: {result.stderr}")


def build(compiler: str, folder: Path, source: str, how: Build) -> Path:
    image = folder / "kernel.weft"
    execute([*shlex.split(compiler), "-", *how.weftc_options, "-o", str(image)], source)
    return image


def run(launcher: str, program: m.Program, buffers: dict[str, Buffer], image: Path) -> str | None:
    """Returns what is wrong with the result, if anything. launch_image.cpp describes the command."""
    guarded = {name: GuardedArray(buffer.before, program.guard_before) for name, buffer in buffers.items()}
    launch = program.launch
    words: list[object] = [*shlex.split(launcher), image, KERNEL_NAME]
    words += [" ".join(map(str, s or ())) for s in (launch.global_size, launch.local_size, launch.offset)]
    files = {name: image.with_name(name) for name in buffers}
    for name, file in files.items():
        guarded[name].pages.tofile(file)
    for item in program.parameters:
        if isinstance(item, m.Argument):
            file = image.with_name(item.name)
            file.write_bytes(item.number.dtype.type(item.value).tobytes())
            words += ["value", file]
        elif item.is_buffer:
            pages, array = guarded[item.storage.name].pages, guarded[item.storage.name].array
            first = array.ctypes.data - pages.ctypes.data + item.origin
            words += ["buffer", files[item.storage.name], first, min(array.nbytes, size_of(item.type))]
        else:
            words += ["local", size_of(item.type)]
    execute([str(word) for word in words])
    for name, file in files.items():
        guarded[name].pages[:] = np.fromfile(file, np.uint8)
        if problem := guarded[name].problem(name, guarded[name].array, buffers[name]):
            return problem
    return None
