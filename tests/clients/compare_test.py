"""Runs `weft compare` between Weft and a second platform, which is a copy of Weft under another name."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl

SOURCE = """
kernel void same(global int* x) { x[get_global_id(0)] += 1; }
kernel void other(global int* x) { x[get_global_id(0)] = MARK; }
"""


def launch() -> None:
    (platform,) = cl.get_platforms()
    context = cl.Context(
        platform.get_devices(cl.device_type.GPU if "gpu" in sys.argv else cl.device_type.CPU)
    )
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    x = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(64, np.int32))
    # Timing must not wait for a launch that is held back.
    gate = cl.UserEvent(context)
    for _ in range(3):
        program.same(queue, (64,), None, x, wait_for=[gate])
    gate.set_status(cl.command_execution_status.COMPLETE)
    if "other" in sys.argv:
        program.other(queue, (64,), None, x)
    queue.finish()
    if "fussy" in sys.argv and platform.name != "Weft":
        sys.exit("this is not Weft")


class Compare(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.vendors = self.folder / "vendors"
        self.vendors.mkdir()
        self.library = Path(Path(os.environ["OCL_ICD_VENDORS"], "weft.icd").read_text().strip())
        (self.vendors / "weft.icd").write_text(str(self.library))

    def add_peer(self) -> None:
        """It has another name, and another value for one macro, since it reads other variables."""
        code = self.library.read_bytes()
        for name in (b"PLATFORM_NAME", b"BUILD_OPTIONS"):
            code = code.replace(b"WEFT_" + name, b"PEER_" + name)
        (self.folder / "libpeer.so").write_bytes(code)
        (self.vendors / "peer.icd").write_text(str(self.folder / "libpeer.so"))

    def compare(self, *words: str, status: int) -> str:
        own = {
            "OCL_ICD_VENDORS": f"{self.vendors}/",
            "WEFT_COMPILER": str(Path(os.environ["WEFT"]).with_name("weftc")),
            "WEFT_DEVICES": "cpu",
            "WEFT_BUILD_OPTIONS": "-DMARK=1",
            "PEER_PLATFORM_NAME": "Peer",
            "PEER_BUILD_OPTIONS": "-DMARK=2",
        }
        result = subprocess.run(
            [os.environ["WEFT"], "compare", *words],
            env=os.environ | own,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=200,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def test_kernels_stand_side_by_side(self) -> None:
        self.add_peer()
        said = self.compare("--device", "cpu", "--", sys.executable, __file__, "launch", "gpu", status=0)
        self.assertRegex(said, r"count +Weft +Peer +ratio")
        self.assertRegex(said, r"\nsame +3 +[\d.]+ +[\d.]+ +[\d.]+  agree")

    def test_a_disagreement_leaves_a_capture_and_says_what_that_holds(self) -> None:
        self.add_peer()
        said = self.compare("--captures", "kept", sys.executable, __file__, "launch", "other", status=1)
        self.assertRegex(said, r"\nother +1 .*DIFFERS from Peer")
        self.assertIn("holds your kernels' source and that launch's data", said)
        (capture,) = (self.folder / "kept").glob("other-*.weftcap")
        source = subprocess.check_output([os.environ["WEFT"], "replay", "--print-source", capture], text=True)
        self.assertIn(SOURCE, source)

    def test_a_failure_on_a_peer_is_shown(self) -> None:
        self.add_peer()
        said = self.compare(sys.executable, __file__, "launch", "fussy", status=0)
        self.assertRegex(said, r"On Peer the command exited with status 1.*\n(.*\n)*this is not Weft")

    def test_mistakes_get_clear_errors(self) -> None:
        self.assertIn("Weft is the only OpenCL platform", self.compare("true", status=2))
        self.add_peer()
        self.assertIn("no launch was seen", self.compare("true", status=2))
        self.assertIn("has 'absent' in its name", self.compare("--platform", "absent", "true", status=2))
        self.assertIn("needs at least 1", self.compare("--runs", "0", "true", status=2))
        self.assertIn("--captures", self.compare("--help", status=0))


if __name__ == "__main__":
    if sys.argv[1:2] == ["launch"]:
        launch()
    else:
        unittest.main()
