"""Every benchmark kernel links, and loads on the stand-in's CDNA and RDNA cards, which check its code."""

import ctypes
import sys
import unittest
from ctypes import byref, c_uint64, c_void_p
from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench"
sys.path.append(str(BENCH))

import opencl  # noqa: E402

# The runtime then finds it by its soname.
STAND_IN = ctypes.CDLL(sys.argv.pop(1))
# Those that select other code. Each is used for the files that name its macro.
OPTIONS = {"DOUBLE": "-DDOUBLE", "REMEDY": "-DREMEDY"}


class BenchmarksTest(unittest.TestCase):
    def test_every_kernel_loads(self) -> None:
        platform, cards = c_void_p(), (c_void_p * 2)()
        opencl.call("clGetPlatformIDs", 1, byref(platform), None)
        opencl.call("clGetDeviceIDs", platform, c_uint64(opencl.DEVICE_TYPES["gpu"]), 2, cards, None)
        device = opencl.Device("gpu")
        paths = sorted(BENCH.glob("*/*.cl"))
        self.assertGreater(len(paths), 40)
        for card in cards:
            device.id = c_void_p(card)
            device.context = opencl.create("clCreateContext", None, 1, byref(device.id), None, None)
            for path in paths:
                source = path.read_text()
                for options in ["", *(option for macro, option in OPTIONS.items() if macro in source)]:
                    with self.subTest(path.name, options=options):
                        device.release(device.kernel(source, path.stem, f"-DNODES=6 {options}"), {})


if __name__ == "__main__":
    unittest.main()
