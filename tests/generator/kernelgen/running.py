"""Runs a program on an OpenCL device, in buffers next to guard pages, and checks every byte."""

import ctypes
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t

import numpy as np

import opencl

from . import model as m
from .arithmetic import Array
from .datatypes import round_up, size_of
from .evaluation import Buffer

CANARY = 0xA5
GUARD_BYTES = 16 * mmap.PAGESIZE
PROT_NONE = 0
DEVICE_IL_VERSION = 0x105B
libc = ctypes.CDLL(None, use_errno=True)


class GuardedArray:
    """A copy of an array that touches an inaccessible page on one side and has canary bytes on the other."""

    def __init__(self, data: Array, guard_before: bool) -> None:
        size = round_up(data.nbytes, mmap.PAGESIZE)
        mapping = np.frombuffer(mmap.mmap(-1, size + 2 * GUARD_BYTES, flags=mmap.MAP_PRIVATE), np.uint8)
        for start in (0, GUARD_BYTES + size):
            if libc.mprotect(
                ctypes.c_void_p(mapping.ctypes.data + start), ctypes.c_size_t(GUARD_BYTES), PROT_NONE
            ):
                raise OSError(ctypes.get_errno(), "mprotect failed")
        self.pages = pages = mapping[GUARD_BYTES : GUARD_BYTES + size]
        if guard_before:
            used, self.slack = pages[: data.nbytes], pages[data.nbytes :]
        else:
            used, self.slack = pages[size - data.nbytes :], pages[: size - data.nbytes]
        self.slack[:] = CANARY
        self.array = used.view(data.dtype)
        self.array[:] = data

    def problem(self, name: str, got: Array, buffer: Buffer) -> str | None:
        overran = (self.slack != CANARY).any()
        return difference(name, got, buffer) or (
            f"{name}: bytes outside the buffer were written" if overran else None
        )


def difference(name: str, got: Array, buffer: Buffer) -> str | None:
    """Describes the first scalars whose bits are wrong. All NaNs count as one."""
    want, bits = buffer.after, f"u{got.itemsize}"
    wrong = got.view(bits) != want.view(bits)
    if got.dtype.kind == "f":
        wrong &= ~(np.isnan(got) & np.isnan(want))
    if not wrong.any():
        return None
    samples = (f"[{i}] is {got[i]}, not {want[i]} (was {buffer.before[i]})" for i in wrong.nonzero()[0][:4])
    return f"{name}: {wrong.sum()} of {wrong.size} scalars differ: {'; '.join(samples)}"


def run(
    device: opencl.Device, program: m.Program, buffers: dict[str, Buffer], kernel: ctypes.c_void_p
) -> str | None:
    """Launches the kernel; returns what is wrong with the result, if anything."""
    guarded = {name: GuardedArray(buffer.before, program.guard_before) for name, buffer in buffers.items()}
    parameters = program.parameters
    arguments: list[opencl.Argument] = []
    for item in parameters:
        if isinstance(item, m.Argument):
            arguments.append(item.number.dtype.type(item.value))
        else:
            arguments.append(guarded[item.name].array if item.is_buffer else opencl.Local(size_of(item.type)))
    handles = device.bind(kernel, arguments, in_place=True)
    try:
        device.launcher(
            kernel, program.launch.global_size, program.launch.local_size, program.launch.offset
        )()
        device.finish()
        for position, handle in handles.items():
            name = parameters[position].name
            got = device.read(handle, buffers[name].after)
            if problem := guarded[name].problem(name, got, buffers[name]):
                return problem
        return None
    finally:
        for handle in handles.values():
            opencl.call("clReleaseMemObject", handle)


@contextmanager
def kernel_of(program: ctypes.c_void_p, name: str) -> Iterator[ctypes.c_void_p]:
    """Takes over the program, and releases it with the kernel."""
    kernel = opencl.create("clCreateKernel", program, name.encode())
    try:
        yield kernel
    finally:
        opencl.call("clReleaseKernel", kernel)
        opencl.call("clReleaseProgram", program)


def takes_spirv(device: opencl.Device) -> bool:
    versions = ctypes.create_string_buffer(1024)
    opencl.call("clGetDeviceInfo", device.id, DEVICE_IL_VERSION, c_size_t(len(versions)), versions, None)
    return b"SPIR-V" in versions.value


def built(device: opencl.Device, program: ctypes.c_void_p, options: str) -> ctypes.c_void_p:
    try:
        opencl.call("clBuildProgram", program, 0, None, options.encode(), None, None)
    except opencl.OpenCLError as error:
        raise opencl.OpenCLError(f"{error}: {device.build_log(program)}") from None
    return program


def build_spirv(device: opencl.Device, module: bytes, options: str) -> ctypes.c_void_p:
    program = opencl.create("clCreateProgramWithIL", device.context, module, c_size_t(len(module)))
    return built(device, program, options)


def build_binary(device: opencl.Device, image: bytes) -> ctypes.c_void_p:
    binary = (byref(c_size_t(len(image))), byref(ctypes.c_char_p(image)), None)
    program = opencl.create("clCreateProgramWithBinary", device.context, 1, byref(device.id), *binary)
    return built(device, program, "")
