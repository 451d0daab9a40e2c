"""Users' text that becomes a file's name, or a name in a rule for make. Argument: weftc."""

import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from unittest import mock

import pyopencl as cl

WEFTC = sys.argv.pop(1)
os.environ["PYOPENCL_NO_CACHE"] = "1"
SOURCE = '#include "value.h"\nkernel void k(global int* p) { *p = VALUE; }\n'
ODD_NAMES = [f"x{text}y" for text in [*" \t#$:;=%|*?&'(),~\\é", "[0]", "$(z)", "::", ":=", "\\\\"]]
ODD_NAMES += [f"x\\{text}y" for text in " \t#:;%|=*"]


class FileNamesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def weftc(self, *arguments, source=SOURCE, status=0):
        command = [WEFTC, *arguments]
        result = subprocess.run(command, cwd=self.folder, input=source, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def write(self, name, text, age=200):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        os.utime(path, (time.time() - age,) * 2)
        return path

    def is_stale(self):
        result = subprocess.run(["make", "-q", "-r"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.stderr, "")
        return result.returncode != 0

    def test_make_reads_each_name_as_one_file(self):
        # Were a name taken as a pattern, it would match these, which are newer than the output.
        for decoy in ("x0y/value.h", "x0y/k.cl"):
            self.write(decoy, "", age=0)
        self.write("Makefile", "include rule.d\n%.weft:\n\ttrue\n")
        for name in ODD_NAMES:
            for source in (f"{name}/k.cl", "-"):
                with self.subTest(name, source=source):
                    self.write(f"{name}/k.cl", SOURCE)
                    header = self.write(f"{name}/value.h", "#define VALUE 1\n")
                    output = f"{name}/k.weft" if "%" not in name else "k.weft"
                    self.weftc("-c", source, "-I", name, "-MD", "-MP", "-MF", "rule.d", "-o", output)
                    os.utime(self.folder / output, (time.time() - 100,) * 2)
                    self.assertFalse(self.is_stale())
                    header.touch()
                    self.assertTrue(self.is_stale())
                    header.unlink()
                    self.assertTrue(self.is_stale())

    def test_only_mq_quotes_its_target(self):
        rule = self.weftc("-M", "-MT", "$(a) b", "-MQ", "$(c) 5%d", "-", source="")
        self.assertEqual(rule, "$(a) b $$(c)\\ 5\\%d:\n")

    def test_a_name_that_make_cannot_read_is_refused(self):
        self.write("two\nlines/value.h", "#define VALUE 1\n")
        log = self.weftc("-c", "-", "-I", "two\nlines", "-MD", status=1)
        self.assertIn(r"cannot name the file 'two\nlines/value.h'", log)
        self.assertFalse((self.folder / "a.weft").exists())

    def test_any_name_serves_for_the_output(self):
        (self.folder / "100%").mkdir()
        names = {"100%/%.weft", "n" * 255}
        for name in names:
            self.weftc("-c", "-", "-o", name, source="")
        written = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file()}
        self.assertEqual(written, names)
        self.assertIn("target triple", self.weftc("-c", "-emit-llvm", "-", "-o", "/dev/stdout", source=""))

    def test_dumps_stay_in_their_folder(self):
        dump = self.folder / "inner/dump"
        context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        names = ["../k", "a/b/c", "....", "-k-k", "k\033[0m", "é" * 300]
        with mock.patch.dict(os.environ, WEFT_DUMP=str(dump)):
            for name in names:
                # Only SPIR-V allows such names.
                placeholder = "Q" * len(name.encode())
                self.weftc(
                    "--emit-spirv", "-", source=f"kernel void {placeholder}(global int* p) {{ *p = 1; }}"
                )
                module = (self.folder / "a.spv").read_bytes().replace(placeholder.encode(), name.encode())
                cl.Program(context, module).build()
        (self.folder / "a.spv").unlink()
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        self.assertEqual(sum(path.suffix == ".cl" for path in files), len(names))
        for path in files:
            self.assertEqual(path.parent, dump)
            self.assertRegex(path.name, r"(?a)^\w{1,64}-[0-9a-f]{8}\.\w+$")


if __name__ == "__main__":
    unittest.main()
