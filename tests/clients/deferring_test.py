"""Kernels that are optimised only once they are launched. Each scenario is a new process."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

COUNT = 1024
SOURCE = """
kernel void tiny(global int* x) { x[get_global_id(0)] += 1; }
kernel void turn(global int* x) {
  local int all[256];
  size_t n = get_local_size(0), me = get_local_id(0);
  all[me] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < x[get_global_id(0)] % 2 + 1; ++i) x[get_global_id(0)] = all[n - 1 - me];
}
kernel void halve(global float* x) { x[get_global_id(0)] /= 2; }
kernel void unused(global int* x) { for (int i = 0; i < *x; ++i) x[i + 1] *= 3; }
"""


class Session:
    def __init__(self, options: str = "") -> None:
        context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(context)
        stored = Path("stored.weft")
        if "WEFT_COMPILER" in os.environ:
            self.program = cl.Program(context, context.devices, [stored.read_bytes()]).build()
        else:
            self.program = cl.Program(context, SOURCE).build(options, cache_dir=False)
            stored.write_bytes(self.program.binaries[0])
        self.kernels = {kernel.function_name: kernel for kernel in self.program.all_kernels()}

    def run(self, name: str, values: np.ndarray, group: int) -> np.ndarray:
        buffer = cl.Buffer(self.queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
        self.kernels[name](self.queue, values.shape, (group,), buffer)
        result = np.empty_like(values)
        cl.enqueue_copy(self.queue, result, buffer)
        return result

    def turn(self, group: int) -> None:
        values = np.arange(COUNT, dtype=np.int32)
        np.testing.assert_array_equal(
            self.run("turn", values, group), values.reshape(-1, group)[:, ::-1].ravel()
        )


def usual() -> None:
    session = Session()
    np.testing.assert_array_equal(session.run("tiny", np.arange(8, dtype=np.int32), 8), np.arange(1, 9))
    session.turn(64)


def changing() -> None:
    session = Session()
    for group in (64, 32, 64, 16, 256):
        session.turn(group)


def relaxed() -> None:
    halves = Session("-cl-fast-relaxed-math").run("halve", np.full(8, 3, np.float32), 8)
    np.testing.assert_array_equal(halves, 1.5)


def asking() -> None:
    session = Session()
    multiple = cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    print(session.kernels["halve"].get_work_group_info(multiple, session.queue.device))


class Deferring(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def play(self, scenario: str, **variables: str) -> list[tuple[str, str]]:
        """The kernels and facts of the variants that a compiler has built."""
        trace = self.folder / "trace.json"
        own = {"WEFT_CACHE_DIR": str(self.folder / "cache"), "WEFT_TRACE": str(trace), "WEFT_DEFER": "1"}
        command = [sys.executable, __file__, scenario]
        environment = os.environ | own | variables
        self.said = subprocess.check_output(command, env=environment, cwd=self.folder, text=True, timeout=100)
        lines = trace.read_text().splitlines()
        builds = [json.loads(line.rstrip(","))["args"] for line in lines if '"cat":"build"' in line]
        self.misses = [build for build in builds if build.get("cache") == "miss"]
        return [(build["kernels"], build["variant"]) for build in self.misses if "variant" in build]

    def test_only_a_launch_that_is_worth_it_builds_and_only_once(self) -> None:
        self.assertEqual(self.play("usual"), [("turn", "local=64x1x1,distinct")])
        self.play("usual", WEFT_DEFER="")
        self.assertEqual(self.misses, [])

    def test_a_small_program_is_optimised_at_once(self) -> None:
        self.assertEqual(self.play("usual", WEFT_DEFER=""), [])

    def test_changing_facts_end_in_general_code(self) -> None:
        variants = [variant for _, variant in self.play("changing")]
        self.assertEqual(variants, ["local=64x1x1,distinct", "local=32x1x1,distinct", "general"])

    def test_relaxed_maths_never_runs_the_quick_code(self) -> None:
        self.assertEqual(self.play("relaxed"), [("halve", "general")])

    def test_queries_have_the_answers_of_the_optimised_code(self) -> None:
        self.play("asking")
        deferred = self.said
        self.play("asking", WEFT_DEFER="0")
        self.assertEqual(deferred, self.said)
        self.assertGreater(int(deferred), 1)

    def test_the_binary_runs_without_a_compiler(self) -> None:
        self.play("relaxed")
        self.play("changing", WEFT_COMPILER="/absent", WEFT_CACHE_DIR=str(self.folder / "empty"))
        self.assertTrue(all(build["result"] != "success" for build in self.misses))


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in ("usual", "changing", "relaxed", "asking"):
        globals()[sys.argv[1]]()
    else:
        unittest.main()
