"""Ranks under mpirun, and processes that share a cache. Usage: cluster_test.py BUILD_DIR"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl
from capped import build, launch, open_queue

EXAMPLES = Path(__file__).parents[2] / "examples"
# Only shared memory between ranks, and no need for as many cores as ranks.
MPIRUN = [
    "mpirun",
    "--allow-run-as-root",
    "--oversubscribe",
    "--use-hwthread-cpus",
    "--mca",
    "btl",
    "self,vader",
]
LONG = """kernel void k(global int* p) {
  float x = get_global_id(0);
  for (int i = 0; i < 2000; ++i) x = sin(x);
  p[get_global_id(0)] = x < 2;
}"""


def print_binding() -> None:
    """As a rank: its CPUs, its compute units, and the CPUs of each of Weft's threads."""
    queue = open_queue()
    program = build(queue, LONG)
    for _ in range(2):
        assert all(launch(queue, program, 4096, None))
    threads = [
        sorted(os.sched_getaffinity(int(task.name)))
        for task in Path("/proc/self/task").iterdir()
        if (task / "comm").read_text().startswith("weft")
    ]
    units = queue.device.get_info(cl.device_info.MAX_COMPUTE_UNITS)
    os.write(1, (json.dumps([sorted(os.sched_getaffinity(0)), units, threads]) + "\n").encode())


class Cluster(unittest.TestCase):
    def setUp(self) -> None:
        self.bin = Path(sys.argv[1]) / "bin"
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *command: str | Path, **variables: str) -> str:
        env = dict(os.environ, WEFT_CACHE_DIR=f"{self.folder}/cache", WEFT_TRACE=f"{self.folder}/%p.json")
        env |= {"WEFT_DEVICES": "cpu", "PYOPENCL_NO_CACHE": "1"} | variables
        return subprocess.check_output(command, env=env, text=True, timeout=120)

    def take_builds(self) -> list[str]:
        """Whether each build from source since the last call was a hit or a miss."""
        outcomes = []
        for trace in self.folder.glob("*.json"):
            details = [event.get("args", {}) for event in json.loads(trace.read_text())["traceEvents"]]
            outcomes += [detail["cache"] for detail in details if "options" in detail]
            trace.unlink()
        return sorted(outcomes)

    def assemble(self, ranks: int, **variables: str) -> bytes:
        matrix = self.folder / "matrix.bin"
        command = [self.bin / "bem_mpi", EXAMPLES / "single_layer.cl", matrix]
        self.start(*MPIRUN, "-n", str(ranks), *command, **variables)
        return matrix.read_bytes()

    def test_ranks_give_the_same_matrix_as_one(self) -> None:
        whole = self.assemble(1)
        # The potential of a unit density is 1, so the entries add up to the sphere's area.
        self.assertAlmostEqual(np.frombuffer(whole, np.float32).sum(dtype=float) / (4 * np.pi), 1, delta=0.02)
        self.assertTrue(self.assemble(2) == whole)
        self.assertTrue(self.assemble(3) == whole)

    def test_ranks_that_start_cold_compile_once(self) -> None:
        # With a compiler that is slow to start, every rank asks before the first has an answer.
        slow = self.folder / "weftc"
        slow.write_text(f'#!/bin/sh\nsleep 1\nexec "{self.bin}/weftc" "$@"\n')
        slow.chmod(0o700)
        self.assemble(4, WEFT_COMPILER=str(slow))
        self.assertEqual(self.take_builds(), ["hit", "hit", "hit", "miss"])

    def bindings(self, **variables: str) -> list[tuple[list[int], int, list[list[int]]]]:
        bound = [*MPIRUN, "-n", "2", "--bind-to", "hwthread:overload-allowed"]
        lines = self.start(*bound, sys.executable, __file__, "--rank", **variables).splitlines()
        self.assertEqual(len(lines), 2)
        return [json.loads(line) for line in lines]

    def test_a_pool_has_the_size_of_its_binding(self) -> None:
        self.assertEqual([(len(cpus), units) for cpus, units, _ in self.bindings()], [(1, 1)] * 2)

    def test_threads_keep_to_their_binding(self) -> None:
        for pinning in ("none", "node", "core"):
            for cpus, _, threads in self.bindings(WEFT_THREADS="3", WEFT_PIN=pinning):
                self.assertGreaterEqual(len(threads), 2)
                self.assertEqual(threads, [cpus] * len(threads))

    @unittest.skipUnless(platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs qemu-x86_64")
    def test_unlike_cpus_share_a_cache(self) -> None:
        # Nehalem has no AVX, so the other's code would kill it.
        for expected in ("miss", "hit"):
            for cpu in ("max", "Nehalem"):
                self.assertIn(" 0 are wrong", self.start("qemu-x86_64", "-cpu", cpu, self.bin / "saxpy"))
                self.assertEqual(self.take_builds(), [expected])


if __name__ == "__main__":
    if sys.argv[1] == "--rank":
        print_binding()
    else:
        unittest.main(argv=sys.argv[:1])
