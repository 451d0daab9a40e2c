"""Runs a program on an OpenCL device, in buffers next to guard pages, and checks every byte."""

import ctypes
import mmap
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_size_t, c_uint64

import numpy as np

import opencl

from . import model as m
from .arithmetic import Array
from .datatypes import round_up, size_of
from .evaluation import Buffer

CANARY = 0xA5
GUARD_BYTES = 16 * mmap.PAGESIZE
PROT_NONE = 0
DEVICE_IL_VERSION, BUFFER_CREATE_TYPE_REGION, KERNEL_MAX_SUB_GROUP_SIZE = 0x105B, 0x1220, 0x2033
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


def argument_buffer(item: m.Object, whole: ctypes.c_void_p, stack: ExitStack) -> ctypes.c_void_p:
    if item.type == item.storage.type:
        return whole
    region = (c_size_t * 2)(item.origin, size_of(item.type))
    return owned(
        opencl.create("clCreateSubBuffer", whole, c_uint64(0), BUFFER_CREATE_TYPE_REGION, region), stack
    )


def owned(buffer: ctypes.c_void_p, stack: ExitStack) -> ctypes.c_void_p:
    stack.callback(opencl.call, "clReleaseMemObject", buffer)
    return buffer


def run(
    device: opencl.Device, program: m.Program, buffers: dict[str, Buffer], kernel: ctypes.c_void_p
) -> str | None:
    """Launches the kernel; returns what is wrong with the result, if anything."""
    guarded = {name: GuardedArray(buffer.before, program.guard_before) for name, buffer in buffers.items()}
    flags, launch = c_uint64(opencl.MEM_READ_WRITE | opencl.MEM_USE_HOST_PTR), program.launch
    with ExitStack() as stack:
        handles = {}
        for name, memory in guarded.items():
            span = c_size_t(memory.array.nbytes), ctypes.c_void_p(memory.array.ctypes.data)
            handles[name] = owned(opencl.create("clCreateBuffer", device.context, flags, *span), stack)
        for position, item in enumerate(program.parameters):
            value = None
            if isinstance(item, m.Argument):
                value = item.number.dtype.type(item.value).tobytes()
            elif item.is_buffer:
                value = bytes(argument_buffer(item, handles[item.storage.name], stack))
            opencl.call(
                "clSetKernelArg",
                kernel,
                position,
                c_size_t(len(value) if value else size_of(item.type)),
                value,
            )
        device.launcher(kernel, launch.global_size, launch.local_size, launch.offset)()
        device.finish()
        for name, handle in handles.items():
            if problem := guarded[name].problem(
                name, device.read(handle, buffers[name].after), buffers[name]
            ):
                return problem
    return None


def sub_group_size(device: opencl.Device, kernel: ctypes.c_void_p, launch: m.Launch) -> int:
    local, size = opencl.sizes(launch.local_size), c_size_t()
    assert local
    given, wanted = (
        (c_size_t(ctypes.sizeof(local)), local),
        (c_size_t(ctypes.sizeof(size)), byref(size), None),
    )
    opencl.call("clGetKernelSubGroupInfo", kernel, device.id, KERNEL_MAX_SUB_GROUP_SIZE, *given, *wanted)
    return size.value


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
