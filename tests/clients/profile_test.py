"""Profiles scenarios, each in a new process. Counts are asserted, but never how long something took."""

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

COUNT = 1 << 18
ATTACK = "</div><script>document.title='taken'</script>\x1b[2J"
SOURCE = f"""kernel void uneven(global float* x, int shortest) {{
  int i = get_global_id(0);
  float v = x[i];
  int steps = i % 4 ? shortest : 10 * shortest;
  for (int k = 0; k < steps; ++k)
    v = v * 0.5f + 0.25f / (1 + v * v); // {ATTACK}
  x[i] = v;
}}
kernel void wrapped(global float* x, global const float* y, global const int* period) {{
  int i = get_global_id(0);
  x[i] = y[i % *period];
}}
kernel void tiny(global float* x, int steps) {{
  float v = x[get_global_id(0)];
  for (int k = 0; k < steps; ++k)
    v *= 0.999f;
  x[get_global_id(0)] = v;
}}
kernel void add(volatile global float* sum, global const float* x) {{
  float old, own = x[get_global_id(0)];
  do old = *sum;
  while (atomic_cmpxchg((volatile global int*)sum, as_int(old), as_int(old + own)) != as_int(old));
}}
kernel void rows(global float* x, global const float* y, int n) {{
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += y[get_global_id(0) * n + k];
  x[get_global_id(0)] = sum;
}}
kernel void bump(global float* x) {{ x[get_global_id(0)] += STEP; }}
"""


class Session:
    def __init__(self, options: str = "") -> None:
        self.context = cl.Context(cl.get_platforms()[0].get_devices(cl.device_type.CPU))
        self.queue = cl.CommandQueue(self.context)
        self.program = self.build(f"-DSTEP=1 {options}")

    def build(self, options: str) -> Any:
        return cl.Program(self.context, SOURCE).build(options, cache_dir=False)

    def buffer(self, values: np.ndarray) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)

    def repeat(self, name: str, times: int, *arguments: object, size: int = COUNT, local: Any = None) -> None:
        kernel = getattr(self.program, name)
        for _ in range(times):
            kernel(self.queue, (size,), local, *arguments)
            self.queue.finish()


def ones() -> np.ndarray:
    return np.ones(COUNT, np.float32)


def uneven(options: str = "") -> None:
    session = Session(options)
    values = np.random.default_rng(1).random(COUNT, np.float32)
    x = session.buffer(values)
    session.repeat("uneven", 12, x, np.int32(20))
    cl.enqueue_copy(session.queue, values, x)
    print(hashlib.sha256(values.tobytes()).hexdigest())


def relaxed() -> None:
    uneven("-cl-fast-relaxed-math")


def wrapped() -> None:
    session = Session()
    session.repeat(
        "wrapped",
        400,
        session.buffer(ones()),
        session.buffer(ones()),
        session.buffer(np.array([5], np.int32)),
    )


def denormal() -> None:
    session = Session()
    session.repeat("tiny", 8, session.buffer(ones() * np.float32(1e-40)), np.int32(100))


def contended() -> None:
    session = Session()
    session.repeat("add", 10, session.buffer(ones()), session.buffer(ones()))


def rows() -> None:
    session = Session()
    session.repeat(
        "rows", 200, session.buffer(ones()), session.buffer(ones()), np.int32(128), size=COUNT // 128
    )


def small() -> None:
    session = Session()
    session.repeat("bump", 3000, session.buffer(ones()), size=8)


def copying() -> None:
    session = Session()
    values = np.ones(1 << 22, np.float32)
    x = session.buffer(values)
    for step in range(20):
        values[-1] = step // 10
        cl.enqueue_copy(session.queue, x, values)


def rebuilding() -> None:
    session = Session()
    for step in range(2, 6):
        session.build(f"-DSTEP={step} -D FIXED=1")


def forking() -> None:
    session = Session()
    x = session.buffer(ones())
    session.repeat("bump", 3, x)
    if os.fork() == 0:
        session.repeat("bump", 4, x)
        os._exit(0)
    os.wait()
    os.kill(os.getpid(), signal.SIGKILL)


def handlers() -> None:
    uneven()
    caught = re.findall(r"SigCgt:\s*(\w+)", Path("/proc/self/status").read_text())[0]
    print(int(caught, 16) >> (signal.SIGRTMIN - 1), signal.getsignal(signal.SIGPROF) == signal.SIG_DFL)


class Profile(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "tmp").mkdir()

    def run_weft(self, *words: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        own = {"TMPDIR": str(self.folder / "tmp"), "WEFT_THREADS": "2", "WEFT_DEFER": "0"}
        command = [os.environ["WEFT"], "profile", *words]
        result = subprocess.run(
            command,
            env=os.environ | own,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=200,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return result

    def profile(self, scenario: str, *options: str, status: int = 0) -> Any:
        command = [sys.executable, __file__, scenario]
        self.result = self.run_weft(*options, "-o", "out.json", "--", *command, status=status)
        return json.loads((self.folder / "out.json").read_text())

    def plainly(self, scenario: str) -> str:
        return subprocess.check_output([sys.executable, __file__, scenario], text=True, timeout=100)

    @staticmethod
    def lines(profile: Any) -> dict[int, Any]:
        return {line.get("line", 0): line for line in profile["kernels"][0]["lines"]}

    @staticmethod
    def problem(profile: Any, cause: str) -> Any:
        return next(problem for problem in profile["problems"] if problem["cause"] == cause)

    def test_lines_have_their_real_trips_and_lanes_and_results_are_unchanged(self) -> None:
        profile = self.profile("uneven")
        self.assertEqual(self.result.stdout, self.plainly("uneven"))
        kernel, lines = profile["kernels"][0], self.lines(profile)
        self.assertEqual((kernel["name"], kernel["count"], kernel["globalSize"]), ("uneven", 12, [COUNT]))
        self.assertAlmostEqual(lines[5]["trips"], (3 * 20 + 200) / 4)
        self.assertAlmostEqual(lines[6]["liveLanes"], (3 * 20 + 200) / 800)
        self.assertAlmostEqual(lines[3]["liveLanes"], 1)
        self.assertAlmostEqual(sum(line["share"] for line in lines.values()), 1)
        self.assertEqual(self.problem(profile, "divergent loop")["line"], 5)
        self.assertGreater(kernel["roofline"]["peakOperationsPerSecond"], 0)
        self.assertIn("divergent loop in kernel 'uneven', <source>:5", self.result.stderr)

    def test_relaxed_maths_is_counted_only_on_request(self) -> None:
        profile = self.profile("relaxed")
        self.assertEqual(self.result.stdout, self.plainly("relaxed"))
        self.assertFalse(any("trips" in line for line in self.lines(profile).values()))
        self.assertIn("--count-all", profile["kernels"][0]["caveats"][-1])
        self.assertAlmostEqual(self.lines(self.profile("relaxed", "--count-all"))[5]["trips"], 65)

    def test_a_guess_that_fails_is_not_called_consecutive(self) -> None:
        profile = self.profile("wrapped")
        self.assertLess(self.lines(profile)[11]["guessesHeld"], 0.5)
        self.assertEqual(self.problem(profile, "failed guess")["line"], 11)

    def test_denormals_are_counted(self) -> None:
        self.assertEqual(self.lines(self.profile("denormal"))[16]["denormals"], 1)

    def test_the_trips_of_a_tiled_loop_are_the_source_s(self) -> None:
        self.assertAlmostEqual(self.lines(self.profile("rows"))[26]["trips"], 128)

    def test_no_remedy_breaks_a_compare_and_swap_loop(self) -> None:
        profile = self.profile("contended")
        self.assertGreater(self.lines(profile)[22]["atomicSeconds"], 0)
        self.assertEqual(self.problem(profile, "atomic")["line"], 22)
        self.assertNotIn("Drop 'volatile'", json.dumps(profile))

    def test_causes_in_the_host_are_named(self) -> None:
        self.assertIn("3000 launches", self.problem(self.profile("small"), "small launches")["text"])
        self.assertIn("18 of 20", self.problem(self.profile("copying"), "needless copies")["text"])
        text = self.problem(self.profile("rebuilding"), "repeated build")["text"]
        self.assertRegex(text, "built 5 times, with changing macros: FIXED, STEP$")

    def test_a_fork_and_a_kill_lose_nothing(self) -> None:
        profile = self.profile("forking", status=128 + signal.SIGKILL)
        self.assertEqual(profile["kernels"][0]["count"], 7)
        self.assertIn("signal 9", profile["failure"])

    def test_only_a_run_that_asks_for_lines_gets_a_signal_handler(self) -> None:
        self.assertEqual(self.plainly("handlers").split()[1:], ["0", "True"])
        self.assertEqual(self.profile("handlers", "--times")["kernels"][0]["lines"], [])
        self.assertEqual(self.result.stdout.split()[1:], ["0", "True"])
        self.profile("handlers")
        self.assertRegex(self.result.stdout, r"\n[1-9]\d* True")

    def test_users_text_stays_text(self) -> None:
        self.run_weft("-o", "out.html", "-o", "out.txt", sys.executable, __file__, "uneven", ATTACK)
        self.assertNotIn("\x1b", (self.folder / "out.txt").read_text())
        browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={self.folder}", "--dump-dom"]
        page = subprocess.check_output(
            [*browser, (self.folder / "out.html").as_uri()], text=True, timeout=100, stderr=subprocess.DEVNULL
        )
        self.assertEqual(page.count("<script>"), 1)
        self.assertIn("// &lt;/div&gt;&lt;script&gt;", page)
        self.assertIn("<title>Weft profile", page)
        self.assertRegex(page, r'class="hot"[^>]*data-number="6"')

    def test_mistakes_get_clear_errors_before_anything_runs(self) -> None:
        mark = ["--", "touch", "ran"]
        for words, message in (
            ([], "no command is named"),
            (["--fast", *mark], "unknown option '--fast'"),
            (["-o", *mark], "'-o' needs a value"),
            (["-o", "out.pdf", *mark], "must end in .html, .json or .txt"),
            (["-o", "absent/out.html", *mark], "cannot write 'absent/out.html': No such file"),
            (["./absent"], "cannot run './absent': No such file"),
        ):
            self.assertIn(message, self.run_weft(*words, status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())
        self.assertIn("there is no profile", self.run_weft("true", status=1).stderr)
        self.assertIn("status 3", self.run_weft("sh", "-c", "exit 3", status=3).stderr)
        self.assertIn("--times", self.run_weft("--help").stdout)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].islower() and sys.argv[1].isalpha():
        globals()[sys.argv[1]]()
    else:
        unittest.main()
