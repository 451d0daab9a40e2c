"""Variants on the facts of launches, and what the cache remembers of them. Each scenario is a new process."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

SECONDS = 100
SIZE = 256
SOURCE = """kernel void product(global int* c, global const int* a, global const int* b, int n, int first) {
  int j = get_global_id(0), i = get_global_id(1), sum = 0;
  for (int k = first; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
  c[i * n + j] = sum;
}"""


def events(category: str, path: str | Path = "") -> list[dict[str, Any]]:
    lines = Path(path or os.environ["WEFT_TRACE"]).read_text().splitlines(keepends=True)
    whole = (line.rstrip(",\n") for line in lines if f'"cat":"{category}"' in line and line.endswith("\n"))
    return [json.loads(line)["args"] for line in whole]


class Session:
    def __init__(self) -> None:
        context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(context)
        image = os.environ.get("IMAGE")
        program = (
            cl.Program(context, context.devices, [Path(image).read_bytes()])
            if image
            else cl.Program(context, SOURCE)
        )
        self.kernel = program.build().product
        self.a = np.random.default_rng(1).integers(-9, 9, (SIZE, SIZE), np.int32)
        self.buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.a) for _ in range(2)]
        self.expected = {first: self.a[:, first:] @ self.a[first:] for first in (0, 1)}

    def launch(self, first: int = 0, count: int = 1) -> str:
        """Checks the result, and returns the variant that led."""
        c, a = self.buffers
        for _ in range(count):
            self.kernel(self.queue, (SIZE, SIZE), None, c, a, a, np.int32(SIZE), np.int32(first))
        result = np.empty_like(self.a)
        cl.enqueue_copy(self.queue, result, c)
        np.testing.assert_array_equal(result, self.expected[first])
        return str(events("launch")[-1]["variant"])


def built_variants() -> list[str]:
    return [build["variant"] for build in events("build") if "variant" in build]


def launch_once() -> None:
    Session().launch()


def launch_until_specialised() -> None:
    session = Session()
    while "arg4=0" not in session.launch(count=20):
        pass
    # The variant is for other launches than this.
    assert "arg4=0" not in session.launch(first=1)


def change_an_argument() -> None:
    session = Session()
    while not any("arg4" not in variant for variant in built_variants()):
        session.launch(first=0)
        session.launch(first=1, count=20)


def launch_until_a_schedule_is_raced() -> None:
    session = Session()
    while len(built_variants()) < 3:
        session.launch(count=20)
    for _ in range(10):
        session.launch(count=20)


class TuningTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "trace.json"

    def play(self, scenario: Callable[[], None], **settings: str) -> None:
        self.trace.unlink(missing_ok=True)
        own = {
            "PYOPENCL_NO_CACHE": "1",
            "WEFT_CACHE_DIR": f"{self.folder}/cache",
            "WEFT_TRACE": str(self.trace),
        }
        command = [sys.executable, __file__, "--scenario", scenario.__name__]
        subprocess.run(command, env=os.environ | own | settings, check=True)

    def test_the_next_process_starts_with_the_variant_and_no_compiler(self) -> None:
        self.play(launch_until_specialised, WEFT_TUNE="0")
        self.play(launch_once, WEFT_TUNE="0")
        (launch,) = events("launch", self.trace)
        self.assertEqual(launch["variant"], "global=256x256x1,no-offset,distinct,arg3=256,arg4=0")
        self.assertEqual({build["cache"] for build in events("build", self.trace)}, {"hit"})

    def test_a_fact_that_changes_is_dropped(self) -> None:
        self.play(change_an_argument)
        self.assertIn(
            "global=256x256x1,no-offset,distinct,arg3=256",
            [build.get("variant") for build in events("build", self.trace)],
        )

    def test_results_stay_right_while_schedules_race(self) -> None:
        self.play(launch_until_a_schedule_is_raced)
        self.play(launch_once)
        self.assertEqual({build["cache"] for build in events("build", self.trace)}, {"hit"})

    def test_a_cache_that_has_lost_files_is_no_harm(self) -> None:
        self.play(launch_until_specialised, WEFT_TUNE="0")
        for file in (self.folder / "cache").iterdir():
            if file.is_file() and file.stat().st_size > 1000:
                file.write_bytes(file.read_bytes()[:-1])
        self.play(launch_until_specialised, WEFT_TUNE="0")

    def test_a_winner_in_an_image_runs_at_once_without_a_compiler(self) -> None:
        image, winner = f"{self.folder}/product.weft", "distinct,arg3=256,width=16,rows=8"
        command = [
            os.environ["WEFTC"],
            "-",
            f"--variant=kernel=product,{winner}",
            "--variant=arg3=255",
            "-o",
            image,
        ]
        subprocess.run(command, input=SOURCE, text=True, check=True)
        self.play(launch_once, IMAGE=image, WEFT_COMPILER=os.devnull)
        self.assertEqual([launch["variant"] for launch in events("launch", self.trace)], [winner])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scenario"]:
        signal.alarm(SECONDS)
        globals()[sys.argv[2]]()
    else:
        unittest.main()
