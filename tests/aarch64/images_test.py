"""Which stored images each emulated CPU runs, refuses and has rebuilt. The argument is weftc."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WEFTC = sys.argv[1]
SQUARES = "0 1 4 9 16 25 36 49\n"


class ImagesTest(unittest.TestCase):
    def host(self, target: str, cpu: str, compiler: str = os.devnull) -> str:
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder, "image")
            options = ["-DFORMULA=(half)x * (half)x", f"--target={target}"]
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


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
