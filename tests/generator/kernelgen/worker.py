"""A reusable child process that checks programs, so that a crash or a hang costs only that child."""

import multiprocessing
import os
import signal
import tempfile
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from .checking import Checker
from .model import Program
from .outcomes import Covered, Failure, SetupError, Stage
from .settings import Settings

# A child is replaced after this many programs, which bounds its memory and its kernel cache.
JOBS_PER_CHILD = 500
# Enough for groups to run at once. More would only spin, since each core has a child of its own.
THREADS = "2"


def serve(pipe: Connection, settings: Settings, cache: str) -> None:
    os.setpgid(0, 0)  # so that a hung compiler process ends with this one
    os.environ.update(XDG_CACHE_HOME=cache, WEFT_CACHE_DIR=cache)
    os.environ.setdefault("WEFT_THREADS", THREADS)
    checker = Checker(settings, Path(cache), pipe.send)
    with suppress(EOFError):
        while True:
            pipe.send(checker.check(*pipe.recv()))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.covered: Counter[Covered] = Counter()
        self.process: BaseProcess | None = None

    def start(self) -> None:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["numpy"])
        self.cache = tempfile.TemporaryDirectory(prefix="weft-fuzz-", ignore_cleanup_errors=True)
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(
            target=serve, args=(theirs, self.settings, self.cache.name), daemon=True
        )
        self.process.start()
        theirs.close()
        self.jobs = 0

    def stop(self) -> None:
        if self.process and self.process.pid:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.join()
            self.pipe.close()
            self.cache.cleanup()
        self.process = None

    def check(self, job: int | Program, only: str | None = None) -> Failure | None:
        """Runs a seed in each of its builds, or a program in `only` one; returns the first failure."""
        if not self.process:
            self.start()
        failure = self.exchange(job, only)
        self.jobs += 1
        # Wrong code may have damaged the child, which must not count against the next program.
        if self.jobs == JOBS_PER_CHILD or (
            failure and (failure.kind in ("crash", "hang") or failure.stage.step == "run")
        ):
            self.stop()
        return failure

    def exchange(self, job: int | Program, only: str | None) -> Failure | None:
        assert self.process
        stage = None
        try:
            self.pipe.send((job, only))
            while self.pipe.poll(self.settings.timeout):
                message: Stage | Covered | Failure | None = self.pipe.recv()
                if isinstance(message, Stage):
                    stage = message
                elif isinstance(message, Covered):
                    self.covered[message] += 1
                else:
                    return message
            kind, detail = "hang", f"no answer in {self.settings.timeout:g} s"
        except (EOFError, ConnectionError):
            self.process.join(self.settings.timeout)
            status = self.process.exitcode or 0
            kind, detail = "crash", signal.Signals(-status).name if status < 0 else f"exit status {status}"
        if stage is None:
            raise SetupError(f"the child process failed before it built a kernel: {detail}")
        return Failure(stage, kind, detail)
