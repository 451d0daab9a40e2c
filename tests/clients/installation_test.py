"""An installed tree works after it is moved, and uses its own files rather than the build tree's.

Usage: installation_test.py CMAKE BUILD_DIR DEMO
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


class MovedInstallation(unittest.TestCase):
    def setUp(self) -> None:
        cmake, build, self.demo = sys.argv[1:]
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.run([cmake, "--install", build, "--prefix", self.root / "first"], check=True)
        self.prefix = (self.root / "first").rename(self.root / "moved elsewhere")
        (self.root / "vendors").mkdir()
        (self.root / "vendors/weft.icd").write_text(f"{self.prefix}/lib/libweft.so\n")

    def run_demo(self) -> subprocess.CompletedProcess[str]:
        """With an empty cache, so that the installed compiler has to run."""
        cache = tempfile.mkdtemp(dir=self.root)
        env = dict(os.environ, OCL_ICD_VENDORS=f"{self.root}/vendors/", WEFT_CACHE_DIR=cache)
        return subprocess.run([self.demo, "1"], env=env, capture_output=True, text=True)

    def test_runs_a_kernel_with_its_own_compiler(self) -> None:
        result = self.run_demo()
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        (self.prefix / "bin/weftc").unlink()
        self.assertEqual(self.run_demo().returncode, 1)

    def test_has_other_vendors_tools_in_a_folder_of_their_own(self) -> None:
        self.assertFalse((self.prefix / "bin/ioc64").exists())
        tool = self.prefix / "compat/bin/ioc64"
        self.assertTrue(tool.samefile(self.prefix / "bin/weftc"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
