"""Runs a test's scenario in a process of its own, with an empty cache and caps on time and memory."""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl

SECONDS = 60
ADDRESS_SPACE = 4 << 30
# The names of the cache's entries and their drafts.
ENTRIES = "[0-9a-f]" * 32 + "*"


def cap() -> None:
    """Compilers inherit the cap on memory, and end with their host."""
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    signal.alarm(SECONDS)


def open_queue(index: int = 0) -> cl.CommandQueue:
    (platform,) = (platform for platform in cl.get_platforms() if platform.name == "Weft")
    return cl.CommandQueue(cl.Context([platform.get_devices()[index]]))


def build(queue: cl.CommandQueue, source: str, options: str = "") -> cl.Program:
    return cl.Program(queue.context, source).build(options)


def launch(
    queue: cl.CommandQueue, program: cl.Program, items: int, group: int | None, *arguments: object
) -> list[int]:
    """Kernel `k` stores an int for each work-item through its first argument."""
    result = np.empty(items, dtype=np.int32)
    buffer = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, result.nbytes)
    cl.Kernel(program, "k")(queue, (items,), (group,) if group else None, buffer, *arguments)
    cl.enqueue_copy(queue, result, buffer)
    return list(result)


def storing(number: int) -> str:
    return f"kernel void k(global int* p) {{ p[get_global_id(0)] = {number}; }}\n"


def works(queue: cl.CommandQueue, number: int, prefix: str = "", options: str = "") -> None:
    assert launch(queue, build(queue, prefix + storing(number), options), 4, None) == [number] * 4


def fails(action: Callable[[], object], *texts: str) -> None:
    try:
        action()
    except cl.Error as error:
        assert all(text in str(error) for text in texts), error
    else:
        raise AssertionError(f"no error with {texts}")


def doubling_macro(first: str, levels: int = 40) -> str:
    """Defines `M`, which expands to 2^levels copies of `first`."""
    lines = [f"#define M0 {first}"] + [f"#define M{n + 1} M{n} M{n}" for n in range(levels)]
    return "\n".join([*lines, f"#define M M{levels}\n"])


ENDLESS = doubling_macro("1+") + "#if M 1\n#endif\n"


class CappedTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.cache = self.folder / "cache"

    def start(self, scenario: Callable[[], None], **variables: str) -> subprocess.Popen[str]:
        """The scenario's working directory is `folder`."""
        env = dict(os.environ, WEFT_CACHE_DIR=str(self.cache), WEFT_DEVICES="cpu,fpga", WEFT_THREADS="2")
        # Each of NumPy's threads and of the allocator's arenas takes address space.
        env |= {"PYOPENCL_NO_CACHE": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "4"} | variables
        command = [sys.executable, os.path.abspath(sys.argv[0]), "--scenario", scenario.__name__]
        return subprocess.Popen(command, env=env, cwd=self.folder, stdout=subprocess.PIPE, text=True)

    def play(self, scenario: Callable[[], None], **variables: str) -> str:
        child = self.start(scenario, **variables)
        output, _ = child.communicate()
        self.assertEqual(child.returncode, 0)
        return output


def main() -> None:
    if sys.argv[1:2] == ["--scenario"]:
        cap()
        warnings.simplefilter("ignore")
        getattr(sys.modules["__main__"], sys.argv[2])()
    else:
        unittest.main()
