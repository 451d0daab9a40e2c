"""What other people's tools make of the Verilog."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SMALL = (
    'channel int c __attribute__((io("c")));\nkernel void k(int n) {\n  for (int i = 0; '
    "i < n; ++i) write_channel_intel(c, i);\n}\n"
)


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class Verilog(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def check(self, source, *options):
        for command in (
            ("weftc", "-w", source, "--target=rtl", "-o", "design.v", *options),
            (
                "verilator",
                "--lint-only",
                "-Wall",
                "--default-language",
                "1364-2005",
                "--top-module",
                "weft_design",
                "design.v",
            ),
            ("iverilog", "-g2005", "-s", "weft_design", "design.v"),
        ):
            result = run(*command)
            self.assertEqual((result.returncode, result.stderr[:3000]), (0, ""), command)

    def test_generated_designs_pass_lint(self):
        Path("seeds.cl").write_text(run(sys.executable, HERE / "fuzz", "show", "30..45").stdout)
        self.check("seeds.cl", "--bus-bits=128")

    def test_examples_pass_lint(self):
        examples = HERE.parent.parent / "examples"
        for source in (*examples.glob("hardware/*.cl"), examples / "systolic_gemm.cl"):
            self.check(source, "--avalon", *["-DSIDE=2"] * (source.stem == "systolic_gemm"))

    def test_names_stay_names_and_comments(self):
        name = "a`b\n endmodule \\.cl"
        Path(name).write_text(
            SMALL.replace(" k(", " modulé$(").replace("int n", "int wire").replace("< n", "< wire")
        )
        self.check(name)

    def test_synthesis_ends_in_a_bitstream(self):
        Path("small.cl").write_text(SMALL)
        result = run("weftc", "small.cl", "--synth=ecp5-25k")
        self.assertRegex(
            result.stderr, r"Synthesising with Yosys.*\nPlacing and routing with nextpnr.*\nPacking"
        )
        self.assertRegex(
            result.stdout, r"LUT4s.*\nk +[1-9](.*\n)+Clock rate on ecp5-25k: [1-9].*\nCritical path: "
        )
        self.assertIn(b"LFE5U-25F", Path("small.bit").read_bytes()[:100])
        self.assertRegex(
            run("weftc", "small.cl", "--synth=arria10").stdout, r"LUTs.*\nk +[1-9](.*\n)+.*no clock rate"
        )

    def test_a_missing_tool_says_how_to_install_it(self):
        Path("small.cl").write_text(SMALL)
        result = run(
            shutil.which("weftc"),
            "small.cl",
            "--simulate",
            env=dict(os.environ, PATH="/nowhere", WEFT_CACHE_DIR="cache"),
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("apt install verilator", result.stderr)


if __name__ == "__main__":
    unittest.main()
