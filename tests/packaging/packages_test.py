#!/usr/bin/python3
"""The packages that scripts/package has built. This installs clients from PyPI and conda-forge."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = PROJECT / "examples"
TOOLS = PROJECT / "build-package"
LICENCES = {"boost", "gcc", "GPL-3", "hwloc", "libclc", "llvm", "opencl-headers", "sleef", "spirv-headers"}
LICENCES |= {"xxhash", "zlib", "zstd"}
# The log of a module with an unknown instruction names the translator.
BUILD_SPIRV = """
import sys, pyopencl as cl
(weft,) = (platform for platform in cl.get_platforms() if platform.name == "Weft")
context = cl.Context(weft.get_devices(cl.device_type.CPU))
il = open(sys.argv[1], "rb").read()
print(context.devices[0].il_version, cl.Program(context, il).build().kernel_names)
try:
    cl.Program(context, il[:20] + bytes.fromhex("ff7f0100") + il[20:]).build()
except cl.Error as error:
    print(error)
"""


class PackageTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output(self, *command: str | Path, **variables: str) -> str:
        """With none of the caller's variables."""
        env = {"PATH": os.defpath, "HOME": str(self.root)} | variables
        return subprocess.check_output(command, env=env, cwd=self.root, text=True)

    def make_conda_environment(self, *arguments: str | Path) -> Path:
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))))
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([conda, "create", "--prefix", self.root / "env", *arguments, *options], check=True)
        return self.root / "env"

    def licences(self, folder: Path) -> set[str]:
        return {path.stem for path in (folder / "third-party").glob("*.txt")}


class Deb(PackageTest):
    def test_contents(self) -> None:
        (deb,) = (PROJECT / "build/dist").glob("*.deb")
        self.output("dpkg-deb", "--extract", deb, self.root)
        depends = set(re.findall(r"lib[\w+-]+", self.output("dpkg-deb", "--field", deb, "Depends")))
        self.assertEqual(depends, {"libc6", "libgcc-s1", "libopencl1"})
        self.assertIn("libc6 (>= 2.28)", self.output("dpkg-deb", "--field", deb, "Depends"))
        self.assertIn("| llvm-spirv-15", self.output("dpkg-deb", "--field", deb, "Recommends"))
        self.assertEqual(self.licences(self.root / "usr/share/doc/weft-opencl"), LICENCES)
        for page in (self.root / "usr/share/doc").rglob("*.md"):
            for link in re.findall(r"]\(([\w./-]+)[#)]", page.read_text()):
                self.assertTrue((page.parent / link).exists(), f"{page.name} links to {link}")
        self.assertTrue((self.root / "usr/lib/cmake/Weft/WeftConfig.cmake").exists())
        self.assertIn(
            "weftc", self.output(f"{self.root}{os.readlink(self.root / 'usr/bin/weftc')}", "--version")
        )

        self.assertIn(
            "profile", self.output(f"{self.root}{os.readlink(self.root / 'usr/bin/weft')}", "--help")
        )
        self.assertTrue((self.root / "usr/lib/weft/lib/weft/timing_layer.so").exists())

        library = (self.root / "etc/OpenCL/vendors/weft.icd").read_text().strip()
        self.assertEqual(library, "/usr/lib/weft/lib/libweft.so")
        # CUDA installs a loader that ignores OCL_ICD_VENDORS.
        loader = "/usr/lib/" + self.output("g++", "-print-multiarch").strip()
        subprocess.run([PROJECT / "scripts/build", "--target", "saxpy"], check=True)
        saxpy = PROJECT / "build/bin/saxpy"
        self.assertIn(
            "Weft", self.output(saxpy, OCL_ICD_VENDORS=f"{self.root}{library}", LD_LIBRARY_PATH=loader)
        )


@unittest.skipUnless((PROJECT / "build/dist-aarch64").exists(), "needs `scripts/package --aarch64 deb`")
class CrossBuiltDeb(PackageTest):
    def test_builds_from_source(self) -> None:
        (deb,) = (PROJECT / "build/dist-aarch64").glob("*_arm64.deb")
        self.output("dpkg-deb", "--extract", deb, self.root)
        subprocess.run([PROJECT / "scripts/build-aarch64", "--target", "saxpy"], check=True)
        # The emulator does not follow a program into those that it starts.
        emulate = [str(PROJECT / "scripts/emulate-aarch64"), "max,sve256=on"]
        weftc = self.root / "weftc"
        command = shlex.join([*emulate, str(self.root / "usr/lib/weft/bin/weftc")])
        weftc.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        weftc.chmod(0o700)

        self.assertRegex(self.output(weftc, "--report", EXAMPLES / "nbody.cl"), r"for aarch64:\S+:sve256")
        library = f"OCL_ICD_VENDORS={self.root}/usr/lib/weft/lib/libweft.so"
        saxpy = PROJECT / "build-aarch64/bin/saxpy"
        self.assertIn("Weft", self.output(*emulate, "-E", library, saxpy, WEFT_COMPILER=str(weftc)))


class Wheel(PackageTest):
    def test_in_a_new_environment(self) -> None:
        (wheel,) = (PROJECT / "build/dist").glob("*.whl")
        self.assertLess(wheel.stat().st_size, 60_000_000)
        self.output(sys.executable, "-m", "venv", "venv")
        python = self.root / "venv/bin/python"
        clients = Path(__file__).with_name("requirements.txt")
        install = ["-m", "pip", "install", "--quiet", f"{wheel}[spirv]", "-r", str(clients)]
        subprocess.run([python, *install], check=True)

        prefix = Path(self.output(python, "-m", "weft_opencl").strip())
        self.assertEqual(self.licences(prefix / "share/doc/weft"), LICENCES)
        libraries = ("lib/libweft.so", "lib/weft/libsleef.so.3", "lib/weft/timing_layer.so")
        for program in ("bin/weft", "bin/weftc", *libraries):
            needed = re.findall(r"NEEDED.*\[([\w+]+)", self.output("readelf", "--dynamic", prefix / program))
            self.assertLessEqual(set(needed), {"libc", "libm", "libpthread", "libdl", "librt", "ld"}, program)

        self.assertIn("kick", self.output(self.root / "venv/bin/weftc", "--report", EXAMPLES / "nbody.cl"))
        self.assertIn("Weft", self.output(python, EXAMPLES / "matmul.py"))
        self.output(
            self.root / "venv/bin/aoc", "-march=emulator", EXAMPLES / "systolic_gemm.cl", "-o", "gemm.aocx"
        )
        self.assertIn("nothing to program", self.output(self.root / "venv/bin/aocl", "program", "gemm.aocx"))
        headers = self.output(self.root / "venv/bin/aocl", "compile-config").split()[0].removeprefix("-I")
        self.assertTrue(Path(headers, "CL/cl_ext_intelfpga.h").exists())
        self.output(self.root / "venv/bin/ioc64", f"-input={EXAMPLES / 'nbody.cl'}", "-ir=nbody.ir")
        self.assertTrue((self.root / "nbody.ir").exists())
        self.output(
            self.root / "venv/bin/weft", "profile", "-o", "profile.txt", python, EXAMPLES / "matmul.py"
        )
        self.assertRegex((self.root / "profile.txt").read_text(), r"(?m)^ +\d+% <source>:\d+")
        self.assertIn("2048 triangles", self.output(python, EXAMPLES / "capacitance.py"))

        self.output(self.root / "venv/bin/weftc", "--emit-spirv", EXAMPLES / "nbody.cl", "-o", "nbody.spv")
        said = self.output(python, "-c", BUILD_SPIRV, "nbody.spv")
        self.assertRegex(said, r"(?s)SPIR-V_1\.4.*kick")
        if platform.machine() == "x86_64":
            self.assertIn("dpcpp_llvm_spirv", said)

    def test_under_the_oldest_glibc(self) -> None:
        (wheel,) = (PROJECT / "build/dist").glob("*manylinux_2_28*.whl")
        # NumPy needs a C++ library, and the system's is too new for that glibc.
        prefix = self.make_conda_environment("python=3.12", "pip", "libstdcxx")
        python = prefix / "bin/python"
        subprocess.run([python, "-m", "pip", "install", "--quiet", wheel, "pyopencl"], check=True)
        weftc = Path(self.output(python, "-m", "weft_opencl").strip()) / "bin/weftc"
        (glibc,) = TOOLS.glob("tools/*-conda-linux-gnu/sysroot/lib64")
        # Python's file may be a hard link into conda's cache.
        old_python = Path(shutil.copy(python, python.with_name("old-python")))
        for program in (old_python, weftc):
            self.output(TOOLS / "venv/bin/patchelf", "--set-interpreter", glibc / "ld-2.28.so", program)

        def run(*arguments: str | Path) -> str:
            return self.output(old_python, *arguments, LD_LIBRARY_PATH=f"{glibc}:{prefix}/lib")

        self.assertIn("2.28", run("-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"))
        self.assertIn("Weft", run(EXAMPLES / "matmul.py"))
        self.assertIn("exact", run(EXAMPLES / "half2.py"))


class Conda(PackageTest):
    def test_registers_the_driver(self) -> None:
        channel = (PROJECT / "build/dist/channel").as_uri()
        prefix = self.make_conda_environment("--channel", channel, "weft-opencl", "python=3.12", "pyopencl")
        self.assertEqual(self.licences(prefix / "share/doc/weft"), LICENCES)
        self.assertIn("Weft", self.output(prefix / "bin/python", EXAMPLES / "matmul.py"))
        self.output(prefix / "bin/weftc", "--emit-spirv", EXAMPLES / "nbody.cl", "-o", "nbody.spv")
        said = self.output(prefix / "bin/python", "-c", BUILD_SPIRV, "nbody.spv", PATH=str(prefix / "bin"))
        self.assertRegex(said, r"(?s)SPIR-V_1\.4.*kick")
        self.assertIn(str(prefix), said)


if __name__ == "__main__":
    unittest.main()
