"""Whatever befalls the compiler, the cache or Weft's descriptors, the application lives."""

import contextlib
import ctypes
import json
import os
import resource
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyopencl as cl
from capped import (
    ADDRESS_SPACE,
    ENDLESS,
    ENTRIES,
    SECONDS,
    CappedTest,
    build,
    fails,
    launch,
    main,
    open_queue,
    storing,
    works,
)

NO_TOKEN_LIMIT = "2000000000"
SPIN = "kernel void k(global volatile int* p) { for (;;) ++*p; }"


def status_of(process: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on. Empty if the process has gone."""
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def children_of(parent: int) -> list[int]:
    processes = [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return [process for process in processes if status_of(process)[1:2] == [str(parent)]]


def workers() -> list[int]:
    """Each is the child of a keeper."""
    return [worker for keeper in children_of(os.getpid()) for worker in children_of(keeper)]


def busy_worker() -> int:
    """Waits for one that is well into an endless build."""
    while True:
        for worker in workers():
            if int(status_of(worker)[11]) > os.sysconf("SC_CLK_TCK") // 3:
                return worker
        time.sleep(0.01)


def kill_a_busy_worker() -> None:
    queue = open_queue()
    threading.Thread(target=lambda: os.kill(busy_worker(), signal.SIGKILL)).start()
    fails(partial(build, queue, ENDLESS), "BUILD_PROGRAM_FAILURE", "the compiler")
    works(queue, 1)


def ignore_children() -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    kill_a_busy_worker()
    queue = open_queue()
    fails(partial(build, queue, "#pragma clang __debug crash\n"), "the compiler crashed")
    works(queue, 2)


def stop_a_worker() -> None:
    queue = open_queue()
    fails(partial(build, queue, "wrong"))
    (worker,) = workers()
    os.kill(worker, signal.SIGSTOP)
    fails(partial(build, queue, storing(1)), "WEFT_MAX_BUILD_SECONDS")
    assert not workers()


def fill_the_disk() -> None:
    queue = open_queue()
    cache = Path(os.environ["WEFT_CACHE_DIR"])
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # The unused table makes the entry larger than the library.
    resource.setrlimit(resource.RLIMIT_FSIZE, (50000, resource.RLIM_INFINITY))
    works(queue, 1, f'constant char t[] = "{"x" * 200000}";', "-g")
    assert not list(cache.glob(ENTRIES))
    # Unlike a full disk, this limit also holds for files in memory.
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    fails(partial(build, queue, storing(2)), "File too large")
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    works(queue, 2)


def lack_a_home() -> None:
    queue = open_queue()
    del os.environ["WEFT_CACHE_DIR"]
    for name in ("XDG_CACHE_HOME", "HOME"):
        os.environ.pop(name, None)
    works(queue, 1)
    Path("read-only").mkdir(mode=0o500)
    # Not even root can write to the last two.
    for home in (os.path.abspath("read-only"), "/proc/self", "/dev/null/missing"):
        os.environ["HOME"] = home
        works(queue, 1, options="-g")


def build_two() -> None:
    queue = open_queue()
    for number in range(2):
        works(queue, number)


def distrust_what_others_can_write() -> None:
    os.umask(0)
    queue = open_queue()
    cache = Path(os.environ["WEFT_CACHE_DIR"])
    works(queue, 1)
    assert all(path.stat().st_mode & 0o077 == 0 for path in [cache, *cache.rglob("*")])
    (entry,) = cache.glob(ENTRIES)
    (library,) = cache.glob("code/*")
    for path in (entry, library):
        path.chmod(0o666)
        works(queue, 1)
        assert path.stat().st_mode & 0o077 == 0
    cache.chmod(0o770)
    for path in (entry, library):
        os.utime(path, (0, 0))
    works(queue, 1)
    assert entry.stat().st_mtime == library.stat().st_mtime == 0


def reuse_descriptors() -> None:
    queue = open_queue()
    programs = []
    for number in range(3):
        programs.append(build(queue, storing(number)))
        assert launch(queue, programs[-1], 1, 1) == [number]
        # Weft gets the same numbers again.
        os.closerange(3, 64)
    works(queue, 3)
    os.closerange(3, 64)
    own = [os.open(f"own{number}", os.O_RDWR | os.O_CREAT) for number in range(32)]
    works(queue, 4)
    assert [launch(queue, program, 1, 1) for program in programs] == [[0], [1], [2]]
    programs.clear()
    if (child := os.fork()) == 0:
        os._exit(sum(os.fstat(file).st_size for file in own) != 0)
    assert os.waitpid(child, 0)[1] == 0
    assert [os.fstat(file).st_size for file in own] == [0] * len(own)


def reuse_descriptors_during_a_build() -> None:
    queue = open_queue()
    with ThreadPoolExecutor() as pool:
        failure = pool.submit(fails, partial(build, queue, ENDLESS), "BUILD_PROGRAM_FAILURE")
        busy_worker()
        reading, writing = os.pipe()
        os.write(writing, b"own")
        for number in set(range(3, 64)) - {reading, writing}:
            os.dup2(reading, number)
        failure.result()
    works(queue, 1)
    assert all(os.fstat(number) for number in range(3, 64))
    assert os.read(reading, 9) == b"own"


def reuse_a_channels_descriptor() -> None:
    queue = open_queue(1)
    program = build(
        queue,
        """#pragma OPENCL EXTENSION cl_intel_channels : enable
        channel int c __attribute__((io("out")));
        kernel void k(global int* p) { write_channel_intel(c, *p = 1); }""",
    )
    launch(queue, program, 1, 1)
    os.closerange(3, 64)
    own = [os.open(f"own{number}", os.O_RDWR | os.O_CREAT) for number in range(32)]
    with contextlib.suppress(cl.Error):
        launch(queue, program, 1, 1)
    del program
    assert [os.fstat(file).st_size for file in own] == [0] * len(own)


def close_the_standard_streams() -> None:
    queue = open_queue()
    os.closerange(0, 3)
    works(queue, 1)
    assert not any(os.path.exists(f"/proc/self/fd/{number}") for number in range(3))


def use_many_threads() -> None:
    queue = open_queue()
    threading.stack_size(512 << 10)
    count = 48
    together = threading.Barrier(count)
    for number in range(3):
        works(queue, number)

    def work(index: int) -> None:
        own = cl.CommandQueue(queue.context)
        together.wait()
        for _ in range(5):
            works(own, index if index < 8 else index % 3)

    with ThreadPoolExecutor(count) as pool:
        list(pool.map(work, range(count)))
    assert len(workers()) <= 4


def cap_the_compilers() -> None:
    queue = open_queue()
    with ThreadPoolExecutor(12) as pool:
        builds = [pool.submit(works, cl.CommandQueue(queue.context), number) for number in range(12)]
        while not all(each.done() for each in builds):
            assert len(workers()) <= 3
    for each in builds:
        each.result()


def keep_many_programs() -> None:
    queue = open_queue()
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    programs = [build(queue, storing(number % 2)) for number in range(200)]
    assert [launch(queue, program, 1, 1) for program in programs] == [[0], [1]] * 100


def launch_without_memory() -> None:
    queue = open_queue()
    program = build(
        queue,
        """kernel void k(global int* p, int n) {
          int own[4000000];
          for (int i = 0; i < n; ++i) own[i] = i + get_local_id(0);
          barrier(CLK_GLOBAL_MEM_FENCE);
          p[get_global_id(0)] = own[n - 1];
        }""",
    )
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + (32 << 20), ADDRESS_SPACE))
    fails(partial(launch, queue, program, 16, 16, np.int32(9)), "EXEC_STATUS_ERROR")
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    assert launch(queue, program, 1, 1, np.int32(9)) == [8]


def fork_during_a_build() -> None:
    queue = open_queue()
    with ThreadPoolExecutor() as pool:
        failure = pool.submit(fails, partial(build, queue, ENDLESS), "signal 9")
        worker = busy_worker()
        if (child := os.fork()) == 0:
            signal.alarm(SECONDS)
            try:
                works(queue, 1)
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        os.kill(worker, signal.SIGKILL)
        failure.result()


def start_endless_work() -> list[object]:
    """Prints the ids of the workers, one of which is idle."""
    queues = [open_queue(0), open_queue(1)]
    threading.Thread(target=build, args=(queues[0], ENDLESS), daemon=True).start()
    busy_worker()
    held: list[object] = []
    for queue in queues:
        buffer = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4)
        event = build(queue, SPIN).k(queue, (1,), (1,), buffer)
        queue.flush()
        while event.command_execution_status > cl.command_execution_status.RUNNING:
            time.sleep(0.01)
        held += [queue, buffer, event]
    print(*workers(), flush=True)
    return held


def exit_with_work_in_flight() -> None:
    held = start_endless_work()
    ctypes.CDLL(None).exit(0 if held else 1)


def die_with_work_in_flight() -> None:
    held = start_endless_work()
    os.kill(os.getpid(), signal.SIGKILL)
    sys.exit(len(held))


class Faults(CappedTest):
    def test_a_killed_worker(self) -> None:
        self.play(kill_a_busy_worker, WEFT_MAX_TOKENS=NO_TOKEN_LIMIT)

    def test_a_stopped_worker(self) -> None:
        self.play(stop_a_worker, WEFT_MAX_BUILD_SECONDS="1")

    def test_a_host_that_ignores_sigchld(self) -> None:
        self.play(ignore_children, WEFT_MAX_TOKENS=NO_TOKEN_LIMIT)

    def test_a_full_disk(self) -> None:
        self.play(fill_the_disk, WEFT_TRACE="trace.json")
        self.assertTrue(json.loads((self.folder / "trace.json").read_text())["traceEvents"])

    def test_a_read_only_or_missing_home(self) -> None:
        self.play(lack_a_home)

    def test_eight_processes_on_one_cold_cache(self) -> None:
        children = [self.start(build_two) for _ in range(8)]
        for child in children:
            child.communicate()
        self.assertEqual([child.returncode for child in children], [0] * 8)
        self.assertEqual([path.suffix for path in self.cache.glob(ENTRIES)], [""] * 2)

    def test_a_cache_that_others_can_write(self) -> None:
        self.play(distrust_what_others_can_write)

    def test_descriptors_that_are_closed_and_reused(self) -> None:
        # Without a cache, each program is loaded through a descriptor.
        self.play(reuse_descriptors, WEFT_CACHE_DIR="/dev/null/cache", WEFT_TRACE="trace.json")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual(sum("cache" in event.get("args", {}) for event in events), 5)

    def test_descriptors_that_are_reused_during_a_build(self) -> None:
        self.play(reuse_descriptors_during_a_build, WEFT_MAX_TOKENS=NO_TOKEN_LIMIT)

    def test_a_channels_descriptor_that_is_reused(self) -> None:
        self.play(reuse_a_channels_descriptor)

    def test_closed_standard_streams_stay_closed(self) -> None:
        self.play(close_the_standard_streams, WEFT_CACHE_DIR="/dev/null/cache")

    def test_many_host_threads(self) -> None:
        self.play(use_many_threads)

    def test_compilers_are_capped(self) -> None:
        self.play(cap_the_compilers, WEFT_MAX_COMPILERS="3")

    def test_live_programs_hold_no_descriptors(self) -> None:
        self.play(keep_many_programs)

    def test_a_blocking_read_reports_a_launch_that_got_no_memory(self) -> None:
        self.play(launch_without_memory, WEFT_THREADS="1")

    def test_a_fork_during_a_build(self) -> None:
        self.play(fork_during_a_build, WEFT_MAX_TOKENS=NO_TOKEN_LIMIT)

    def test_no_worker_outlives_a_host_with_work_in_flight(self) -> None:
        for scenario, status in ((exit_with_work_in_flight, 0), (die_with_work_in_flight, -signal.SIGKILL)):
            child = self.start(scenario, WEFT_MAX_TOKENS=NO_TOKEN_LIMIT, WEFT_CACHE_DIR="/dev/null/cache")
            left = [int(word) for word in child.communicate()[0].split()]
            self.assertEqual((child.returncode, len(left)), (status, 2))
            deadline = time.monotonic() + SECONDS / 4
            while left and time.monotonic() < deadline:
                time.sleep(0.01)
                left = [worker for worker in left if status_of(worker)[:1] not in ([], ["Z"])]
            self.assertEqual(left, [])


if __name__ == "__main__":
    main()
