"""weft_add_image(), from an installation. Usage: cmake_package_test.py CMAKE BUILD_DIR"""

import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(Linked LANGUAGES NONE)
find_package(Weft 0.1 REQUIRED)
weft_add_image(linked SOURCES a/part.cl b/part.cl OUTPUT images/linked.bin TARGETS host nvptx
  INCLUDE_DIRECTORIES "my headers" DEFINITIONS SHIFT=1 OPTIONS -cl-std=CL3.0 -Werror)
"""
FILES = {
    "CMakeLists.txt": PROJECT,
    "a/part.cl": "float f(float); kernel void apply(global float* v) { v += get_global_id(0); *v = f(*v); }",
    "b/part.cl": '#include "scale.h"\nfloat f(float x) { return SCALE * x + SHIFT; }',
    "my headers/scale.h": "#define SCALE 2",
}


class CmakePackage(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cmake("--install", sys.argv[2], "--prefix", self.root / "weft here")

    def cmake(self, *arguments: str | Path) -> str:
        env = dict(os.environ, CMAKE_PREFIX_PATH=str(self.root / "weft here"))
        return subprocess.check_output([sys.argv[1], *arguments], env=env, text=True)

    def results(self, image: Path) -> str:
        return subprocess.check_output([f"{sys.argv[2]}/bin/run_image", image], text=True).strip()

    def test_the_installed_example(self) -> None:
        self.cmake("-S", self.root / "weft here/share/doc/weft/examples/cmake", "-B", self.root, "-GNinja")
        self.cmake("--build", self.root)
        self.assertEqual(self.results(self.root / "square.weft"), "0 1 4 9 16 25 36 49")

    def test_a_changed_header_rebuilds_only_what_includes_it(self) -> None:
        for generator in ("Ninja", "Unix Makefiles"):
            source, build = self.root / "source", self.root / generator
            for name, text in FILES.items():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                (source / name).write_text(text)
            self.cmake("-S", source, "-B", build, "-G", generator)
            self.assertEqual(self.cmake("--build", build).count("Compiling OpenCL"), 2)
            self.assertEqual(self.results(build / "images/linked.bin"), "1 3 5 7 9 11 13 15")
            self.assertNotIn("OpenCL", self.cmake("--build", build))

            # Some file systems keep only whole seconds.
            time.sleep(1)
            (source / "my headers/scale.h").write_text("#define SCALE 10")
            self.assertEqual(self.cmake("--build", build).count("Compiling OpenCL"), 1)
            self.assertEqual(self.results(build / "images/linked.bin"), "1 11 21 31 41 51 61 71")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
