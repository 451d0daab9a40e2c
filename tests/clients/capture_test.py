"""Captures launches of scenarios, each in a new process, and replays them."""

import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

SOURCE = """typedef float4 real;
kernel void scale(global real* x, float factor) { x[get_global_id(0)] *= factor; }
kernel void mirror(global int* from, global int* to, local int* kept, global int* none) {
  int i = get_local_id(0);
  kept[i] = from[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  to[get_global_id(0)] += kept[get_local_size(0) - 1 - i] + (none == 0);
}
kernel void blur(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, convert_float2(at) / 5));
}
kernel void crash(global int* p) { *(global int* volatile)0 = *p; }
"""


class Session:
    def __init__(self, source: str = SOURCE, options: str = "") -> None:
        self.context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(self.context)
        self.program: Any = cl.Program(self.context, source).build(options)

    def buffer(self, kind: type) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.arange(1024, dtype=kind))


def scale(session: Session | None = None) -> None:
    session = session or Session()
    buffer, kernel = session.buffer(np.float32), session.program.scale
    for _ in range(5):
        kernel(session.queue, (256,), None, buffer, np.float32(2))
    result = np.empty(1024, np.float32)
    cl.enqueue_copy(session.queue, result, buffer)
    np.testing.assert_array_equal(result, np.arange(1024) * 32)


def with_header() -> None:
    scale(Session('#include "kernels.h"', "-I include"))


def every_argument() -> None:
    session = Session()
    whole = session.buffer(np.int32)
    parts = whole.get_sub_region(0, 2048), whole.get_sub_region(2048, 2048)
    session.program.mirror(
        session.queue, (256,), (16,), *parts, cl.LocalMemory(64), None, global_offset=(32,)
    )
    form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
    texels = np.arange(7 * 9 * 4, dtype=np.float32)
    images = [
        cl.Image(session.context, cl.mem_flags.COPY_HOST_PTR, form, (7, 9), hostbuf=texels) for _ in range(2)
    ]
    sampler = cl.Sampler(session.context, True, cl.addressing_mode.REPEAT, cl.filter_mode.LINEAR)
    session.program.blur(session.queue, (7, 9), None, images[0], sampler, images[1]).wait()


def crash() -> None:
    session = Session()
    session.program.crash(session.queue, (1,), None, session.buffer(np.int32)).wait()


class CaptureTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def capture(self, scenario: Any, **settings: str) -> list[Path]:
        environment = {**os.environ, "PYOPENCL_NO_CACHE": "1", "WEFT_CAPTURE": "saved", **settings}
        command = [sys.executable, __file__, "--scenario", scenario.__name__]
        self.host = subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(self.host.returncode == 0, scenario is not crash, self.host.stderr)
        return sorted(self.folder.glob("saved/*"))

    def replay(self, *arguments: str | Path, status: int = 0) -> str:
        done = subprocess.run(
            [os.environ["WEFT"], "replay", *arguments], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_every_kind_of_argument_gives_the_same_bits(self) -> None:
        self.assertEqual(self.replay(*self.capture(every_argument)).count("same bits"), 2)

    def test_launches_are_chosen_by_number(self) -> None:
        saved = self.capture(scale, WEFT_CAPTURE_LAUNCHES="2,4-")
        self.assertEqual([path.stem[-2:] for path in saved], ["-2", "-4", "-5"])
        self.assertEqual(self.replay(*saved).count("same bits"), 3)

    def test_launches_are_chosen_by_kernel(self) -> None:
        (saved,) = self.capture(every_argument, WEFT_CAPTURE_KERNELS="scale,mirror")
        self.assertIn("mirror: global 256, local 16\n  offset 32", self.replay("--describe", saved))

    def test_headers_travel_with_the_capture(self) -> None:
        header = self.folder / "include/kernels.h"
        header.parent.mkdir()
        header.write_text(SOURCE)
        (saved,) = self.capture(with_header)
        header.unlink()
        self.assertIn("same bits", self.replay(saved))

    def test_an_edited_source_is_compared_with_the_captured_results(self) -> None:
        (saved,) = self.capture(scale)
        source = self.replay("--print-source", saved)
        edited = self.folder / "edited.cl"
        for factor, status, verdict in (
            ("1.000001f", 0, "within"),
            ("1.01f", 1, "DIFFERS: 'x'"),
            ("+", 1, "FAILED"),
        ):
            edited.write_text(source.replace("*= factor", f"*= factor * {factor}"))
            self.assertIn(verdict, self.replay("--source", edited, saved, status=status))

    def test_a_kernel_that_crashes_leaves_a_whole_capture(self) -> None:
        (saved,) = self.capture(crash)
        self.assertIn("crash: global 1", self.replay("--describe", saved))

    def test_a_damaged_capture_is_refused(self) -> None:
        (saved,) = self.capture(scale)
        whole = saved.read_bytes()
        # The start holds the inputs, and the end the record that counts.
        for place in random.Random(1).sample(range(4000), 20) + list(range(len(whole) - 200, len(whole), 9)):
            for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
                saved.write_bytes(damaged)
                self.assertRegex(self.replay(saved, status=2), "damaged|not a Weft capture")

    def test_a_folder_that_cannot_be_written_leaves_the_program_running(self) -> None:
        self.capture(scale, WEFT_CAPTURE="/dev/null/saved")
        self.assertIn("cannot write the capture", self.host.stderr)

    def test_an_unknown_platform_names_those_there_are(self) -> None:
        self.assertIn("there are: Weft", self.replay("--platform=none", *self.capture(scale), status=2))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scenario"]:
        globals()[sys.argv[2]]()
    else:
        unittest.main()
