"""The few OpenCL calls that the comparison and the kernel generator need, through ctypes and the loader."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEVICE_TYPES = {"cpu": 2, "gpu": 4, "accelerator": 8}
MEM_READ_WRITE, MEM_USE_HOST_PTR, MEM_COPY_HOST_PTR = 1, 8, 32
PROGRAM_BUILD_LOG = 0x1183
PROFILING_START, PROFILING_END = 0x1282, 0x1283

Array = NDArray[Any]
Sizes = Sequence[int] | None


@dataclass
class Local:
    """A __local kernel argument."""

    nbytes: int


Argument = Array | Local | np.generic


class OpenCLError(RuntimeError):
    """A call returned an error code, or a program did not build."""


@cache
def loader() -> ctypes.CDLL:
    return ctypes.CDLL("libOpenCL.so.1")


def call(name: str, *args: object) -> None:
    if status := getattr(loader(), name)(*args):
        raise OpenCLError(f"{name} returned {status}")


def create(name: str, *args: object) -> c_void_p:
    function, status = getattr(loader(), name), ctypes.c_int()
    function.restype = c_void_p
    handle = function(*args, byref(status))
    if status.value:
        raise OpenCLError(f"{name} returned {status.value}")
    return c_void_p(handle)


def sizes(values: Sizes) -> ctypes.Array[c_size_t] | None:
    return (c_size_t * len(values))(*values) if values else None


class Device:
    """The first device of a kind on the first platform, with a context and an in-order queue."""

    def __init__(self, kind: str, profiling: bool = False) -> None:
        platform, self.id = c_void_p(), c_void_p()
        call("clGetPlatformIDs", 1, byref(platform), None)
        call("clGetDeviceIDs", platform, c_uint64(DEVICE_TYPES[kind]), 1, byref(self.id), None)
        self.context = create("clCreateContext", None, 1, byref(self.id), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.id, c_uint64(2 if profiling else 0))

    def program(self, source: str, options: str) -> c_void_p:
        text = ctypes.c_char_p(source.encode())
        program = create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        if status := loader().clBuildProgram(program, 1, byref(self.id), options.encode(), None, None):
            log = self.build_log(program)
            call("clReleaseProgram", program)
            raise OpenCLError(f"build failed: {log or status}")
        return program

    def kernel(self, source: str, name: str, options: str) -> c_void_p:
        program = self.program(source, options)
        try:
            return create("clCreateKernel", program, name.encode())
        finally:
            call("clReleaseProgram", program)

    def build_log(self, program: c_void_p) -> str:
        log = ctypes.create_string_buffer(1 << 20)
        call("clGetProgramBuildInfo", program, self.id, PROGRAM_BUILD_LOG, c_size_t(len(log)), log, None)
        return log.value.decode(errors="replace")

    def bind(self, kernel: c_void_p, args: Sequence[Argument], in_place: bool = False) -> dict[int, c_void_p]:
        """Sets the arguments; returns the buffer made for each array, by position.

        A buffer is a copy of its array or, with `in_place`, the array's own memory.
        """
        flags = c_uint64(MEM_READ_WRITE | (MEM_USE_HOST_PTR if in_place else MEM_COPY_HOST_PTR))
        buffers = {}
        for i, arg in enumerate(args):
            size = c_size_t(arg.nbytes)
            if isinstance(arg, np.ndarray):
                buffers[i] = create("clCreateBuffer", self.context, flags, size, c_void_p(arg.ctypes.data))
                call("clSetKernelArg", kernel, i, c_size_t(ctypes.sizeof(c_void_p)), byref(buffers[i]))
            else:
                call("clSetKernelArg", kernel, i, size, None if isinstance(arg, Local) else arg.tobytes())
        return buffers

    def launcher(
        self, kernel: c_void_p, global_size: Sequence[int], local_size: Sizes, offset: Sizes = None
    ) -> Callable[[], None]:
        shape = (len(global_size), sizes(offset), sizes(global_size), sizes(local_size))
        args = (self.queue, kernel, *shape, 0, None, None)
        return lambda: call("clEnqueueNDRangeKernel", *args)

    def timed(self, command: str, *args: object) -> float:
        """Enqueues a command, and returns its seconds by the device's clock. The queue must profile."""
        event, times = c_void_p(), (c_uint64(), c_uint64())
        call(command, self.queue, *args, 0, None, byref(event))
        self.finish()
        for name, time in zip((PROFILING_START, PROFILING_END), times, strict=True):
            call("clGetEventProfilingInfo", event, name, c_size_t(8), byref(time), None)
        call("clReleaseEvent", event)
        return (times[1].value - times[0].value) / 1e9

    def finish(self) -> None:
        call("clFinish", self.queue)

    def read(self, buffer: c_void_p, like: Array) -> Array:
        out = np.empty_like(like)
        span = (c_size_t(0), c_size_t(out.nbytes), c_void_p(out.ctypes.data))
        call("clEnqueueReadBuffer", self.queue, buffer, 1, *span, 0, None, None)
        return out

    def release(self, kernel: c_void_p, buffers: dict[int, c_void_p]) -> None:
        for buffer in buffers.values():
            call("clReleaseMemObject", buffer)
        call("clReleaseKernel", kernel)
