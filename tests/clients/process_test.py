"""Weft is a good guest in the application's process. Each scenario runs in a new one, with an empty cache."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl

SECONDS = 100
SKIPPED = 77


def compute(step: int = 1) -> cl.Device:
    """Builds a kernel, and checks a launch that is large enough for the thread pool."""
    (platform,) = (platform for platform in cl.get_platforms() if platform.name == "Weft")
    context = cl.Context(platform.get_devices(cl.device_type.CPU))
    queue = cl.CommandQueue(context)
    source = f"kernel void k(global int* p) {{ p[get_global_id(0)] = get_global_id(0) * {step}; }}"
    result = np.empty(1 << 18, dtype=np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, result.nbytes)
    cl.Program(context, source).build().k(queue, result.shape, None, buffer)
    cl.enqueue_copy(queue, result, buffer)
    np.testing.assert_array_equal(result, np.arange(result.size) * step)
    return context.devices[0]


def build_several() -> None:
    for step in range(2, 8):
        compute(step)


def stay_on_one_cpu() -> None:
    allowed = {max(os.sched_getaffinity(0))}
    os.sched_setaffinity(0, allowed)
    earlier = set(Path("/proc/self/task").iterdir())
    assert compute().max_compute_units == 1
    for thread in set(Path("/proc/self/task").iterdir()) - earlier:
        assert os.sched_getaffinity(int(thread.name)) == allowed


def pin_the_launching_thread() -> None:
    allowed = os.sched_getaffinity(0)
    cl.get_platforms()[0].get_devices()
    os.sched_setaffinity(0, {min(allowed)})
    compute()
    threads = Path("/proc/self/task").iterdir()
    own = [int(thread.name) for thread in threads if (thread / "comm").read_text().startswith("weft-")]
    assert own
    assert all(os.sched_getaffinity(thread) == allowed for thread in own)


def hide(folder: bytes) -> None:
    clone_newns, clone_newuser = 0x20000, 0x10000000
    libc = ctypes.CDLL(None)
    is_alone = libc.unshare(clone_newns | (clone_newuser if os.getuid() else 0)) == 0
    ms_rec_private = 0x44000
    if not is_alone or libc.mount(None, b"/", None, ms_rec_private, None) != 0:
        sys.exit(SKIPPED)
    assert libc.mount(b"none", folder, b"tmpfs", 0, None) == 0


def lack_sys() -> None:
    hide(b"/sys")
    result = subprocess.run(["clinfo"], capture_output=True, text=True, check=True)
    assert "Weft" in result.stdout
    assert result.stderr == ""
    compute()


def lack_proc() -> None:
    hide(b"/proc")
    with unittest.TestCase().assertRaisesRegex(cl.Error, "needs /proc, which is not mounted"):
        compute(2)


def signal_handlers() -> list[int | None]:
    """As the kernel has them: Python's own table does not show what a library changed."""
    handlers = []
    for number in sorted(signal.valid_signals()):
        action = (ctypes.c_void_p * 32)()
        assert ctypes.CDLL(None).sigaction(number, None, action) == 0
        handlers.append(action[0])
    return handlers


def keep_signal_handlers() -> None:
    before = signal_handlers()
    compute()
    assert signal_handlers() == before


def end_forked_children() -> None:
    compute()
    if (child := os.fork()) == 0:
        ctypes.CDLL(None).exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    if (child := os.fork()) == 0:
        signal.alarm(SECONDS)
        signal.pause()
    os.kill(child, signal.SIGTERM)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGTERM
    compute(2)


def need_no_programs() -> None:
    os.environ["PATH"] = "/nonexistent"
    compute()


def load_no_llvm() -> None:
    """So the application may have any LLVM of its own."""
    compute()
    maps = Path("/proc/self/maps").read_text()
    assert "libweft" in maps
    assert "libLLVM" not in maps
    assert "libclang" not in maps
    ctypes.CDLL("libLLVM-22.so", mode=ctypes.RTLD_GLOBAL)
    compute(2)


class Process(unittest.TestCase):
    def check(self, scenario: Callable[[], None], processes: int = 1) -> None:
        cache = self.enterContext(tempfile.TemporaryDirectory())
        env = dict(os.environ, WEFT_CACHE_DIR=cache, PYOPENCL_NO_CACHE="1", WEFT_PIN="none")
        command = [sys.executable, __file__, "--scenario", scenario.__name__]
        children = [subprocess.Popen(command, env=env) for _ in range(processes)]
        statuses = [child.wait() for child in children]
        if SKIPPED in statuses:
            self.skipTest("the system does not allow the scenario")
        self.assertEqual(statuses, [0] * processes)

    def test_processes_fill_one_cache_at_once(self) -> None:
        self.check(build_several, processes=3)

    def test_affinity_limits_compute_units_and_threads(self) -> None:
        self.check(stay_on_one_cpu)

    def test_threads_do_not_inherit_a_pinned_threads_affinity(self) -> None:
        self.check(pin_the_launching_thread)

    def test_without_proc_the_error_says_so(self) -> None:
        self.check(lack_proc)

    def test_is_silent_without_sys(self) -> None:
        self.check(lack_sys)

    def test_signal_handlers_are_left_alone(self) -> None:
        self.check(keep_signal_handlers)

    def test_forked_children_exit_and_can_be_terminated(self) -> None:
        self.check(end_forked_children)

    def test_builds_need_no_outside_linker(self) -> None:
        self.check(need_no_programs)

    def test_another_llvm_may_be_loaded(self) -> None:
        self.check(load_no_llvm)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--scenario"]:
        signal.alarm(SECONDS)
        globals()[sys.argv[2]]()
    else:
        unittest.main()
