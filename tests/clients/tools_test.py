"""What traces, profilers and debuggers see of an application. Each scenario runs in a new process."""

import itertools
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
SOURCE = """int twice(int x) {
  return x * x + x;
}
kernel void grow(global int* p) {
  int i = get_global_id(0) - get_global_offset(0);
  p[i] = twice(p[i]);
}
"""
BARRIER_SOURCE = """kernel void mirror(global int* p) {
  local int kept[64];
  int i = get_local_id(0);
  kept[i] = p[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (i & 1)
    p[i] = kept[get_local_size(0) - 1 - i];
}
"""
Event = dict[str, Any]


class Session:
    def __init__(self, properties: int = 0) -> None:
        (platform,) = (platform for platform in cl.get_platforms() if platform.name == "Weft")
        self.context = cl.Context(platform.get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(self.context, properties=properties)
        self.buffer = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, 4096)

    def build(self, source: str = SOURCE, options: str = "") -> Any:
        return cl.Program(self.context, source).build(options)

    def launch(self, program: Any, offset: int = 0) -> None:
        program.grow(self.queue, (1024,), (64,), self.buffer, global_offset=(offset,)).wait()


def launch() -> None:
    session = Session()
    session.launch(session.build())


def launch_image() -> None:
    session = Session()
    image = Path(os.environ["IMAGE"]).read_bytes()
    session.launch(cl.Program(session.context, session.context.devices, [image]).build())


def launch_with_barrier() -> None:
    session = Session()
    size = (int(os.environ["ITEMS"]),)
    session.build(BARRIER_SOURCE, "-g --vectorize=16").mirror(
        session.queue, size, size, session.buffer
    ).wait()


def work_and_die() -> None:
    session = Session()
    programs = [session.build(options="-DNOTE='\"é\t\"'") for _ in range(2)]
    session.launch(programs[0])
    session.launch(programs[0], offset=1 << 33)
    cl.enqueue_copy(cl.CommandQueue(session.context), np.empty(1024, np.int32), session.buffer)
    os.kill(os.getpid(), signal.SIGKILL)


def sum_with_relaxed_maths() -> None:
    """Into another buffer, and then into the first of the terms."""
    session = Session()
    source = """kernel void total(global float* sum, global const float* terms, int n) {
      for (int k = n - 1; k >= 0; --k) *sum += terms[k];
    }"""
    total = session.build(source, "-cl-fast-relaxed-math").total
    terms = cl.Buffer(session.context, cl.mem_flags.READ_WRITE, 400)
    for out, expected in ((session.buffer, 101), (terms, 200)):
        values = np.ones(100, np.float32)
        for buffer in (out, terms):
            cl.enqueue_copy(session.queue, buffer, values)
        total(session.queue, (1,), None, out, terms, np.int32(100))
        cl.enqueue_copy(session.queue, values, out)
        assert values[0] == expected, values[0]


def launch_around_fork() -> None:
    session = Session()
    program = session.build()
    session.launch(program)
    child = os.fork()
    for _ in range(50):
        session.launch(program)
    if child == 0:
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0


def overlap_commands() -> None:
    """Two launches that each wait for the other to begin."""
    session = Session(cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    source = """kernel void meet(volatile global int* p) { atomic_inc(p); while (*p < 2) {} }"""
    cl.enqueue_copy(session.queue, session.buffer, np.zeros(1, np.int32))
    meet = session.build(source).meet
    for _ in range(2):
        meet(session.queue, (1,), None, session.buffer)
    session.queue.finish()


def print_code_files() -> None:
    session = Session()
    programs = [session.build() for _ in range(2)]
    session.launch(programs[0])
    for line in Path("/proc/self/maps").read_text().splitlines():
        fields = line.split(maxsplit=5)
        if "x" in fields[1] and fields[-1].startswith(os.path.realpath(os.environ["WEFT_CACHE_DIR"])):
            print(fields[-1])


class Tools(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "trace.json"

    def play(
        self, scenario: Callable[[], None], under: tuple[str, ...] = (), status: int = 0, **variables: str
    ) -> subprocess.CompletedProcess[str]:
        env = dict(os.environ, WEFT_CACHE_DIR=f"{self.folder}/the cache", PYOPENCL_NO_CACHE="1") | variables
        command = [*under, sys.executable, os.path.abspath(__file__), "--scenario", scenario.__name__]
        result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=SECONDS)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def slices(self, category: str, path: Path | None = None) -> list[Event]:
        """Each with the name of its track."""
        events = json.loads((path or self.trace).read_text())["traceEvents"]
        tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
        return [e | {"track": tracks[e["pid"], e["tid"]]} for e in events if e.get("cat") == category]

    def test_relaxed_maths_runs_its_variant_from_the_first_launch(self) -> None:
        self.play(sum_with_relaxed_maths, WEFT_TRACE=str(self.trace))
        self.assertEqual([e["args"]["variant"] for e in self.slices("launch")], ["distinct", "general"])

    def test_a_killed_process_leaves_a_whole_trace(self) -> None:
        self.trace.write_text("an earlier run's trace\n" * 1000)
        self.play(work_and_die, status=-signal.SIGKILL, WEFT_TRACE=str(self.trace))
        builds = [event["args"] for event in self.slices("build")]
        self.assertEqual(
            [(args["kernels"], args["cache"], args.get("variant")) for args in builds],
            [("grow", "miss", None), ("grow", "hit", None), ("grow", "miss", "wide")],
        )
        self.assertIn('"é\t"', builds[0]["options"])
        launches = self.slices("launch")
        self.assertEqual(
            [(e["name"], e["track"], *map(e["args"].get, ("variant", "global", "local"))) for e in launches],
            [("grow", "queue 1", variant, "1024", "64") for variant in ("general", "wide")],
        )
        (copy,) = self.slices("copy")
        self.assertEqual(
            (copy["name"], copy["track"], copy["args"]["bytes"]), ("read buffer", "queue 2", 4096)
        )
        work = self.slices("work")
        for event in launches:
            self.assertTrue(any(0 <= part["ts"] - event["ts"] <= event["dur"] for part in work))

    def test_processes_share_a_trace(self) -> None:
        self.play(launch_around_fork, WEFT_TRACE=str(self.trace))
        processes = sorted(event["pid"] for event in self.slices("launch"))
        self.assertEqual(sorted(len(list(group)) for _, group in itertools.groupby(processes)), [50, 51])

    def test_each_process_may_have_its_own_trace(self) -> None:
        self.play(launch_around_fork, WEFT_TRACE=f"{self.folder}/%p.json")
        paths = list(self.folder.glob("*.json"))
        self.assertEqual(len(paths), 2)
        for path in paths:
            self.assertEqual({event["pid"] for event in self.slices("launch", path)}, {int(path.stem)})

    def test_overlapping_commands_get_a_lane_each(self) -> None:
        self.play(overlap_commands, WEFT_TRACE=str(self.trace), WEFT_THREADS="2")
        self.assertEqual({event["track"] for event in self.slices("launch")}, {"queue 1", "queue 1, lane 2"})

    def test_an_unwritable_trace_is_reported_once(self) -> None:
        path = self.folder / "absent/trace.json"
        self.assertEqual(
            self.play(launch_around_fork, WEFT_TRACE=str(path)).stderr,
            f"weft: cannot write the trace '{path}' (WEFT_TRACE): No such file or directory\n",
        )

    def test_running_code_has_a_file_with_symbols_that_outlives_the_process(self) -> None:
        """Which is how perf finds names. A damaged file is replaced."""
        for _ in range(2):
            paths = self.play(print_code_files).stdout.splitlines()
            self.assertEqual(len(set(paths)), 2)
            for path in paths:
                symbols = subprocess.check_output(["nm", "--dynamic", "--print-size", path], text=True)
                self.assertRegex(symbols, r"(?m)^\w+ \w+ T weft\.kernel\.grow$")
                Path(path).write_bytes(b"damaged")

    def under_gdb(self, scenario: Callable[[], None], place: str, **variables: str) -> str:
        commands = ("set breakpoint pending on", f"break {place}", "run", "backtrace 3", "kill")
        gdb = ("gdb", "-batch", "-nx", "-iex", "set auto-load off", *(f"-ex={text}" for text in commands))
        return self.play(scenario, (*gdb, "--args"), 0, **variables).stdout

    def test_gdb_stops_in_source_that_was_a_string(self) -> None:
        output = self.under_gdb(launch, "'<source>':2", WEFT_BUILD_OPTIONS="-g --vectorize=8")
        self.assertIn("2\t  return x * x + x;", output)
        self.assertRegex(output, r"#0 .*twice .*<source>:2\n#1 .*grow .*<source>:6\n")

    def test_gdb_stops_in_whole_and_in_partial_vectors(self) -> None:
        for items in ("64", "3"):
            output = self.under_gdb(launch_with_barrier, "'<source>':7", ITEMS=items)
            self.assertRegex(output, r"#0 .*mirror .*<source>:7\n")

    def test_gdb_stops_in_an_image_from_another_folder_without_a_cache(self) -> None:
        (self.folder / "grow.cl").write_text(SOURCE)
        subprocess.run([os.environ["WEFTC"], "-g", "grow.cl"], cwd=self.folder, check=True)
        image = f"{self.folder}/grow.weft"
        output = self.under_gdb(launch_image, "grow.cl:2", IMAGE=image, WEFT_CACHE_DIR="/dev/null/cache")
        self.assertIn("2\t  return x * x + x;", output)
        self.assertRegex(output, r"#1 .*grow .*grow.cl:6\n")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scenario"]:
        signal.alarm(SECONDS)
        globals()[sys.argv[2]]()
    else:
        unittest.main()
