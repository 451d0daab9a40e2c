"""What a generated design is: source, and launches that all run at once."""

from dataclasses import dataclass, field

# Every buffer has this many elements, and more after them for accesses that start near the end.
LENGTH = 256
SPARE = 32

# Each kernel that the host launches has these, in this order.
BUFFERS = {
    "words": "uint",
    "bytes": "uchar",
    "reals": "float",
    "state": "uint",
    "out": "uint",
    "results": "float",
}
PARAMETERS = (
    "global const uint* restrict words, global const uchar* restrict bytes, "
    "global const float* restrict reals, "
    "global uint* restrict state, global uint* restrict out, global float* restrict results, int n"
)

HEADER = """#pragma OPENCL EXTENSION cl_intel_channels : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { uint word; float real; uchar flag; ushort part[3]; } Record;
constant ushort table[24] = {3, 1, 4, 1, 5, 9, 26, 53, 58, 97, 93, 238, 462, 643, 383,
  2795, 288, 4197, 16939, 0, 7};
"""


@dataclass
class Launch:
    kernel: str
    global_size: tuple[int, ...] = (1,)
    local_size: tuple[int, ...] = (1,)


@dataclass
class Design:
    kind: str
    source: str
    launches: list[Launch] = field(default_factory=list)
    n: int = 0
