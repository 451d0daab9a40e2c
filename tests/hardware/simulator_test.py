"""Runs one image of `aoc -march=simulator`. Cycles are counted, so no test depends on the host's speed."""

import contextlib
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = Path(__file__).resolve().with_name("simulated.cl")
os.environ.update(
    WEFT_DEVICES="simulator", WEFT_DEADLOCK_SECONDS="2", WEFT_CHANNEL_STATS="run.json", PYOPENCL_NO_CACHE="1"
)
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices())


def report(*options):
    text = subprocess.check_output(["weftc", SOURCE, "--target=rtl", "--report=json", *options])
    return {kernel["name"]: kernel for kernel in json.loads(text)["kernels"]}


@contextlib.contextmanager
def error_stream():
    """Yields a list that gets what was written."""
    text: list[str] = []
    saved = os.dup(2)
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        try:
            yield text
        finally:
            os.dup2(saved, 2)
            os.close(saved)
            log.seek(0)
            text.append(log.read())


class Simulator(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.enterClassContext(contextlib.chdir(cls.enterClassContext(tempfile.TemporaryDirectory())))
        subprocess.run(["aoc", "-march=simulator", SOURCE], check=True)

    def load(self, conditions=""):
        os.environ["WEFT_SIMULATOR"] = conditions
        self.program = cl.Program(CONTEXT, CONTEXT.devices, [Path("simulated.aocx").read_bytes()]).build()

    def start(self, name, data, n):
        queue = cl.CommandQueue(CONTEXT, properties=cl.command_queue_properties.PROFILING_ENABLE)
        buffers = [
            cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=a) for a in (data, np.zeros_like(data))
        ]
        event = cl.Kernel(self.program, name)(queue, (1,), None, *buffers, np.int32(n))
        queue.flush()
        return queue, buffers[1], event

    def run_task(self, name, data, n):
        """The output, and the cycles that the profiling event gives."""
        queue, out, event = self.start(name, data, n)
        result = np.empty_like(data)
        cl.enqueue_copy(queue, result, out)
        megahertz = report()[name]["built"]["megahertz"]
        return result, (event.profile.end - event.profile.start) * megahertz / 1000

    def failure_of(self, name, data, n):
        with error_stream() as text, self.assertRaises(cl.Error):
            self.start(name, data, n)[0].finish()
        return text[0]

    def test_a_reader_of_sixteen_floats_fills_the_bus(self):
        self.load()
        data = np.random.default_rng(1).random(16 * 8000, np.float32)
        for name in ("plain_reader", "volatile_reader"):
            result, cycles = self.run_task(name, data, 8000)
            self.assertEqual(result.view(np.uint32)[0], np.bitwise_xor.reduce(data.view(np.uint32)))
            self.assertEqual([port["bits"] for port in report()[name]["built"]["ports"]], [512, 32])
            self.assertGreaterEqual(8000 / cycles, 0.9)

    def test_a_filter_takes_a_cycle_for_each_tap(self):
        self.load()
        data = np.random.default_rng(2).integers(-99, 99, 2024, np.int32)
        result, cycles = self.run_task("fir", data, 2)
        np.testing.assert_array_equal(result[:2], np.correlate(data[1000:2001], data[:1000]))
        self.assertLessEqual(cycles - self.run_task("fir", data, 1)[1], 1050)

    def test_cycles_are_the_reports(self):
        self.load("ideal")
        data = np.random.default_rng(3).integers(0, 2000, 16 * 2000, np.int32)
        for name, kind in (
            ("plain_reader", None),
            ("sum", "data"),
            ("chase", "data"),
            ("may_alias", "memory"),
            ("histogram", "memory"),
        ):
            loop = report()[name]["built"]["pipelines"][-1]
            with self.subTest(name):
                self.assertEqual(loop.get("limit", {}).get("kind"), kind)
                self.assertAlmostEqual(
                    self.run_task(name, data, 2000)[1] / (1999 * loop["interval"] + loop["depth"]),
                    1,
                    delta=0.05,
                )

    def test_slow_memory_shows_as_stalls_of_its_unit(self):
        self.load("latency=100")
        self.run_task("chase", np.arange(16, 1616, dtype=np.int32), 100)
        notes = [note["text"] for note in report("--run=run.json")["chase"]["decisions"]]
        stalled = next(
            int(text.split()[6]) for text in notes if text.startswith("the load of 'in' stalled in")
        )
        self.assertAlmostEqual(stalled, 100 * 100, delta=500)

    def test_kernels_overlap_and_a_deadlock_is_an_error(self):
        self.load()
        data = np.zeros(1, np.int32)
        self.assertRegex(
            self.failure_of("waiter", data, 0),
            r"deadlock.*\n  kernel 'waiter' waits to read channel 'ping' at .*simulated.cl:49",
        )
        queue, out, _ = self.start("waiter", data, 0)
        self.run_task("sender", data, 77)
        cl.enqueue_copy(queue, data, out)
        self.assertEqual(data[0], 77)

    def test_a_stray_address_is_an_error(self):
        self.load()
        self.assertRegex(
            self.failure_of("may_alias", np.zeros(3, np.int32), 4),
            r"kernel 'may_alias' writes outside its buffers, "
            r"through 'out' at .*:39: at offset 12 of one that has 12 bytes",
        )
        self.assertIn(
            "kernel 'chase' reads outside its buffers", self.failure_of("chase", np.full(4, 999, np.int32), 2)
        )

    def test_io_channels_are_files(self):
        values = np.arange(-300, 300, dtype=np.int16)
        values.tofile("input.bin")
        self.load("seed=5")
        self.run_task("squares", np.zeros(1, np.int32), len(values))
        np.testing.assert_array_equal(np.fromfile("output.bin", np.int32), values.astype(np.int32) ** 2)

    def test_local_and_struct_arguments(self):
        self.load("seed=3")
        queue, data = cl.CommandQueue(CONTEXT), np.arange(128, dtype=np.int32)
        buffer, result = cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=data), np.empty_like(data)
        kernel, settings = cl.Kernel(self.program, "mirror"), np.array([-3 & 255, 1000], np.int32)
        kernel(queue, (128,), (64,), buffer, cl.LocalMemory(256), settings)
        cl.enqueue_copy(queue, result, buffer)
        np.testing.assert_array_equal(result, data.reshape(2, 64)[:, ::-1].ravel() * -3 + 1000)
        with error_stream(), self.assertRaisesRegex(cl.Error, "OUT_OF_RESOURCES"):
            kernel(queue, (128,), (128,), buffer, cl.LocalMemory(512), settings)

    def test_bad_conditions_are_refused(self):
        with self.assertRaisesRegex(cl.Error, "WEFT_SIMULATOR needs bandwidth=N, with N from 1 to 100"):
            self.load("bandwidth=fast")


if __name__ == "__main__":
    unittest.main()
