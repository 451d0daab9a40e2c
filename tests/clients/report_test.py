"""The report, as users meet it: from weftc for every target, from WEFT_DUMP, and in a browser."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WEFTC = sys.argv.pop(1)
BENCH = Path(__file__).parents[2] / "bench"


def weftc(*arguments: object) -> str:
    return subprocess.run([WEFTC, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=True).stdout


def causes(*arguments: object) -> list[str]:
    [kernel] = json.loads(weftc("--report=json", "--target=x86-64-v3", *arguments))["kernels"]
    return [problem["cause"] for problem in kernel["problems"]]


class ReportTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_benchmark_compiles_for_every_target(self) -> None:
        targets = ["x86-64-v2", "x86-64-v4", "aarch64", "nvptx", "amdgcn"]
        for path in [*BENCH.glob("suite/*.cl"), *BENCH.glob("idioms/*.cl")]:
            with self.subTest(path.name):
                assembly = weftc(path, "-DNODES=6", "-S", *(f"--target={target}" for target in targets))
                entries = re.findall(
                    rf"Begin function weft(?:_|\.kernel\.){path.stem}$", assembly, re.MULTILINE
                )
                self.assertEqual(len(entries), len(targets))

    def test_each_remedy_of_the_tuning_guide_removes_its_problem(self) -> None:
        expected = {
            "smooth": "volatile",
            "energy": "large stride",
            "axpy": "unknown stride",
            "gain": "possible aliasing",
            "logistic": "promotion to double",
        }
        for name, cause in expected.items():
            self.assertEqual(causes(BENCH / f"tuning/{name}.cl")[0], cause)
            self.assertEqual(causes(BENCH / f"tuning/{name}.cl", "-DREMEDY"), [])

    def test_a_browser_shows_users_text_as_text(self) -> None:
        markup = "</div></script><img src=x onerror='document.title=1'>"
        source = self.folder / "<i>k&amp;.cl"
        source.write_bytes(
            b"\xef\xbb\xbfkernel void k(global volatile int* p) {\r\n"
            b"  p[get_global_id(0)] = 1; // " + markup.encode() + b" caf\xe9\r\n}\r\n"
        )
        page = self.folder / "report.html"
        weftc(source, "--report", "-o", page)
        browser = [
            "chromium",
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
        ]
        command = [
            *browser,
            f"--user-data-dir={self.folder}/profile",
            "--dump-dom",
            f"{page.as_uri()}#k0-0-2",
        ]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=100).stdout
        self.assertNotRegex(dom, "<img|<i>")
        self.assertIn(markup.replace("<", "&lt;").replace(">", "&gt;") + " caf\ufffd", dom)
        # The script has marked the line that the address names, and its instructions.
        self.assertIn('class="line chosen"', dom)
        self.assertRegex(dom, r'(?s)class="assembly".*<div [^>]*chosen')

    def test_a_dump_is_written_even_when_the_build_is_cached(self) -> None:
        script = (
            "import pyopencl as cl\n"
            "context = cl.Context(cl.get_platforms()[0].get_devices()[:1])\n"
            "cl.Program(context, 'kernel void dumped(global int* p) { p[get_global_id(0)] = 1; }').build()"
        )
        environment = dict(os.environ, PYOPENCL_NO_CACHE="1")
        subprocess.run([sys.executable, "-c", script], env=environment, check=True)
        environment["WEFT_DUMP"] = "new/dump"
        subprocess.run([sys.executable, "-c", script], env=environment, check=True, cwd=self.folder)
        files = {path.suffix: path.read_text() for path in self.folder.glob("new/dump/dumped-*")}
        self.assertLessEqual({".cl", ".ll", ".s", ".txt", ".json", ".html"}, set(files))
        self.assertIn("kernel void dumped", files[".s"])
        self.assertEqual(json.loads(files[".json"])["kernels"][0]["accesses"][0]["pattern"], "consecutive")


if __name__ == "__main__":
    unittest.main()
