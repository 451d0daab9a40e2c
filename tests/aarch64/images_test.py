"""Which stored images each emulated CPU runs, refuses and has rebuilt. The argument is weftc."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
WEFTC = sys.argv[1]
HALVES = "(half)x * (half)x"
SQUARES = "0 1 4 9 16 25 36 49\n"


class ImagesTest(unittest.TestCase):
    def host(self, target: str, cpu: str, compiler: str = os.devnull, formula: str = HALVES) -> str:
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder, "image")
            options = [f"-DFORMULA={formula}", f"--target={target}"]
            subprocess.run([WEFTC, ROOT / "examples/apply.cl", *options, "-o", image], check=True)
            result = subprocess.run(
                [ROOT / "scripts/emulate-aarch64", cpu, ROOT / "build-aarch64/bin/run_image", image],
                env=os.environ | {"WEFT_COMPILER": compiler, "WEFT_CACHE_DIR": folder},
                capture_output=True,
                text=True,
                check=False,
            )
        return result.stdout + result.stderr

    def test_code_for_the_same_or_an_older_cpu_runs(self) -> None:
        self.assertEqual(self.host("aarch64", "cortex-a53"), SQUARES)
        self.assertEqual(self.host("aarch64:cortex-a53", "neoverse-n1"), SQUARES)
        self.assertEqual(self.host("aarch64:neoverse-n1", "neoverse-n1"), SQUARES)

    def test_code_for_a_newer_cpu_is_refused(self) -> None:
        message = self.host("aarch64:neoverse-n1", "cortex-a53")
        self.assertRegex(message, r"aarch64 \(neoverse-n1\), of which this CPU lacks:.* fullfp16")
        self.assertIn("this CPU is aarch64 with crc\n", message)

    def test_code_for_another_cpu_is_rebuilt(self) -> None:
        self.assertEqual(self.host("aarch64:neoverse-n1", "cortex-a53", WEFTC), SQUARES)
        self.assertEqual(self.host("x86-64-v3", "neoverse-n1", WEFTC), SQUARES)

    def test_sve_suits_one_length_of_register(self) -> None:
        self.assertEqual(self.host("aarch64:sve256", "max,sve256=on"), SQUARES)
        self.assertRegex(self.host("aarch64:sve256", "a64fx"), r"lacks: sve256\n.* sve sve512\n")
        self.assertEqual(self.host("aarch64:sve256", "a64fx", WEFTC), SQUARES)
        self.assertEqual(self.host("aarch64:neoverse-v1", "max,sve=off"), SQUARES)

    def test_maths_functions_run_at_each_length(self) -> None:
        formula = "rint(exp10(2 * log10(x)) * (pow(sin(x * 1e9), 2.0) + pow(cos(x * 1e9), 2.0)))"
        for bits in (128, 256, 512):
            self.assertEqual(self.host(f"aarch64:sve{bits}", f"max,sve{bits}=on", formula=formula), SQUARES)

    def test_helpers_of_the_back_end_are_imported(self) -> None:
        formula = "(float)(((__int128)(x * x) << 70) / (((__int128)1 << 70) - (int)x))"
        self.assertEqual(self.host("aarch64", "cortex-a53", formula=formula), SQUARES)

    def test_larger_pages(self) -> None:
        for size in (16384, 65536):
            with mock.patch.dict(os.environ, QEMU_PAGESIZE=str(size)):
                self.assertEqual(self.host("aarch64", "cortex-a53"), SQUARES)

    def test_the_half2_example(self) -> None:
        with tempfile.NamedTemporaryFile() as image:
            source, host = ROOT / "examples/half2.cl", ROOT / "build-aarch64/bin/run_half2"
            subprocess.run([WEFTC, source, "--target=aarch64", "-o", image.name], check=True)
            said = subprocess.check_output([ROOT / "scripts/emulate-aarch64", "cortex-a53", host, image.name])
        self.assertIn(b"1000 of 1000", said)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
