"""A host that gcc built picks its images at run time. Arguments: weftc and libweft.so."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WEFTC, LIBRARY = sys.argv[1:3]
SQUARES = "0 1 4 9 16 25 36 49\n"
FOREIGN_TARGET, FOREIGN_CODE = {
    "x86_64": ("aarch64:cortex-a53", "aarch64 (cortex-a53)"),
    "aarch64": ("x86-64-v3", "x86_64 (x86-64-v3)"),
}[platform.machine()]


class StoredImagesTest(unittest.TestCase):
    def setUp(self) -> None:
        """Installs the library alone, so that it finds no compiler."""
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "lib").mkdir()
        (self.folder / "weft.icd").write_text(f"{shutil.copy(LIBRARY, self.folder / 'lib')}\n")
        subprocess.run(["gcc", EXAMPLES / "run_image.c", "-lOpenCL", "-o", self.folder / "host"], check=True)

    def compile(self, name: str, formula: str, target: str = "host") -> None:
        command = [WEFTC, str(EXAMPLES / "apply.cl"), f"-DFORMULA={formula}", f"--target={target}"]
        subprocess.run([*command, "-o", self.folder / name], check=True)

    def host(self, image: str) -> subprocess.CompletedProcess[str]:
        settings = {"OCL_ICD_VENDORS": f"{self.folder}/", "WEFT_CACHE_DIR": f"{self.folder}/cache"}
        environment = os.environ | settings | {"WEFT_COMPILER": ""}
        return subprocess.run(
            ["./host", image], cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )

    def test_either_image_runs_without_a_compiler(self) -> None:
        self.compile("square", "x * x")
        self.compile("negate", "-1 - x")
        self.assertEqual(self.host("square").stdout, SQUARES)
        self.assertEqual(self.host("negate").stdout, "-1 -2 -3 -4 -5 -6 -7 -8\n")

    def test_an_image_for_another_cpu_needs_the_compiler(self) -> None:
        self.compile("foreign", "x * x", FOREIGN_TARGET)
        refused = self.host("foreign")
        self.assertEqual((refused.returncode, refused.stdout), (1, ""))
        self.assertIn(f"the image has code for {FOREIGN_CODE}", refused.stderr)
        self.assertIn(f"this CPU is {platform.machine()}", refused.stderr)
        self.assertIn("there is no compiler at", refused.stderr)

        (self.folder / "bin").mkdir()
        (self.folder / "bin" / "weftc").symlink_to(WEFTC)
        self.assertEqual(self.host("foreign").stdout, SQUARES)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
