"""Files that a released Weft wrote keep working. Argument: weftc.

The images and reports beside this file are those of commit fd619db, in format 1. Never write them again: a
later release adds files of its own.

    sum-native.weft                      sum.cl and weigh.cl, for x86-64-v2, x86-64-v3 and sm_70
    sum-variants.weft                    the same for x86-64-v2, with variants
    sum-foreign.weft                     the same for AArch64
    sum-object.weft, weigh-library.weft  the two parts, not linked
    design.aocx, design.json             design.cl, for the FPGA device on a CPU with AVX-512
    report.json                          report.cl, for x86-64-v3 and nvptx
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pyopencl as cl

WEFTC = sys.argv.pop(1)
HERE = Path(__file__).resolve().parent
EXECUTABLES = ["sum-native.weft", "sum-variants.weft", "sum-foreign.weft"]
FITTING = {"x86_64": EXECUTABLES[:2], "aarch64": EXECUTABLES[2:]}[platform.machine()]
REPORTS = {
    "report.json": ["report.cl", "--target=x86-64-v3", "--target=nvptx"],
    "design.json": ["design.cl", "--target=fpga"],
}
os.environ |= {"WEFT_DEVICES": "cpu,fpga", "PYOPENCL_NO_CACHE": "1"}


def weftc(*arguments, status=0):
    result = subprocess.run([WEFTC, *map(str, arguments)], cwd=HERE, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def fields(value, path=""):
    """Each leaf's path, without the indices of lists, and its type in JSON."""
    if isinstance(value, dict):
        return {field for key, item in value.items() for field in fields(item, f"{path}.{key}")}
    if isinstance(value, list):
        return {(path, list)} | {field for item in value for field in fields(item, path + "[]")}
    return {(path, float if type(value) is int else type(value))}


class ReleasedTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(mock.patch.dict(os.environ, WEFT_CACHE_DIR=str(self.folder / "cache")))
        self.cpu, self.fpga = (cl.Context([device]) for device in cl.get_platforms()[0].get_devices())

    def load(self, name, context=None):
        context = context or self.cpu
        return cl.Program(context, context.devices, [(HERE / name).read_bytes()])

    def check_sum(self, program, items=512, group=32):
        terms = np.random.default_rng(1).uniform(0, 2, items).astype(np.float32)
        sums = np.zeros(items // group, np.float32)
        buffers = [cl.Buffer(self.cpu, cl.mem_flags.COPY_HOST_PTR, hostbuf=array) for array in (sums, terms)]
        queue = cl.CommandQueue(self.cpu)
        cl.Kernel(program, "sum")(queue, (items,), (group,), *buffers, cl.LocalMemory(4 * group))
        cl.enqueue_copy(queue, sums, buffers[0])
        weighed = np.exp(terms) + np.sin(terms) + np.arange(items) % 4 + 1
        np.testing.assert_allclose(sums, weighed.reshape(-1, group).sum(axis=1), rtol=1e-5)

    def check_design(self, name):
        values = np.arange(100, dtype=np.float32)
        buffer = cl.Buffer(self.fpga, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
        queue = cl.CommandQueue(self.fpga)
        kernel = cl.Kernel(self.load(name, self.fpga).build(), "pass")
        kernel(queue, (1,), (1,), buffer, np.int32(values.size))
        cl.enqueue_copy(queue, values, buffer)
        self.assertEqual(list(values), list(range(0, 200, 2)))

    def test_code_that_fits_runs_without_a_compiler(self):
        os.environ["WEFT_COMPILER"] = str(self.folder / "absent")
        for name in FITTING:
            for group in (32, 64):
                with self.subTest(name, group=group):
                    self.check_sum(self.load(name).build(), group=group)

    def test_images_run_and_get_variants(self):
        for name in EXECUTABLES:
            with self.subTest(name):
                os.environ["WEFT_DUMP"] = str(self.folder / name)
                program = self.load(name).build()
                self.check_sum(program)
                # A large launch of narrow groups waits for code for that size.
                self.check_sum(program, items=1 << 15, group=4)
                self.assertTrue(list((self.folder / name).glob("sum-*.local=4x1x1.s")))
        self.check_design("design.aocx")

    def test_checking_mode_rebuilds_them(self):
        os.environ["WEFT_CHECK"] = "1"
        for name in EXECUTABLES:
            with self.subTest(name):
                self.check_sum(self.load(name).build())
        self.check_design("design.aocx")

        queue = cl.CommandQueue(self.cpu)
        short = cl.Buffer(self.cpu, cl.mem_flags.READ_WRITE, 4 * 31)
        kernel = cl.Kernel(self.load("sum-native.weft").build(), "sum")
        with self.assertRaises(cl.Error):
            kernel(queue, (32,), (32,), short, short, cl.LocalMemory(4 * 32)).wait()

    def test_parts_link_with_each_other_and_with_new_ones(self):
        old = [self.load("sum-object.weft"), self.load("weigh-library.weft")]
        new = [cl.Program(self.cpu, (HERE / name).read_text()).compile() for name in ("sum.cl", "weigh.cl")]
        for parts in (old, [old[0], new[1]], [new[0], old[1]]):
            self.check_sum(cl.link_program(self.cpu, parts))

    def test_weftc_rebuilds_and_links_them(self):
        output = self.folder / "new.weft"
        more = ["--target=host", "--target=nvptx", "--variant=local=32x1x1,distinct", "--variant=wide"]
        for inputs in [*([name] for name in EXECUTABLES), ["sum-object.weft", "weigh-library.weft"]]:
            with self.subTest(inputs[0]):
                weftc(*inputs, *more, "-o", output)
                with mock.patch.dict(os.environ, WEFT_COMPILER=str(self.folder / "absent")):
                    self.check_sum(self.load(output).build())
                (kernel,) = json.loads(weftc(*inputs, "--variant=checked", "--report=json"))["kernels"]
                self.assertEqual((kernel["name"], kernel["variant"]), ("sum", "checked"))
        weftc("design.aocx", "--target=fpga", "-o", output)
        self.check_design(output)

    def test_todays_reports_have_every_old_field(self):
        for name, arguments in REPORTS.items():
            with self.subTest(name):
                old = json.loads((HERE / name).read_text())
                self.assertEqual(fields(old) - fields(json.loads(weftc(*arguments, "--report=json"))), set())

    def test_diff_reads_old_reports(self):
        new = self.folder / "new.json"
        for name, arguments in REPORTS.items():
            weftc(*arguments, "--report", "-o", new)
            weftc("--diff", name, new)
        weftc(*REPORTS["report.json"], "-DSTRIDE=2", "--report", "-o", new)
        self.assertIn("strided", weftc("--diff", "report.json", new, status=1))


if __name__ == "__main__":
    unittest.main()
