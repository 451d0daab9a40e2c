"""A reusable child process that checks programs, so that a crash or a hang costs only that child."""

import multiprocessing
import os
import signal
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

import opencl

from . import offline, running
from .evaluation import evaluate
from .generation import generate
from .model import Program
from .printing import source

# A child is replaced after this many programs, which bounds its memory and its kernel cache.
JOBS_PER_CHILD = 500


@dataclass(frozen=True)
class Settings:
    portable: bool = False  # one build, without Weft's options
    half: bool = True
    timeout: float = 60
    compiler: str = ""  # with `launcher`, the commands that make and run stored images
    launcher: str = ""
    device: str = "cpu"


@dataclass(frozen=True)
class Stage:
    variant: str  # "scalar", "vector" or "portable"
    step: str  # "build" or "run"


@dataclass(frozen=True)
class Failure:
    stage: Stage
    kind: str  # "mismatch", "error", "crash" or "hang"
    detail: str

    def __str__(self) -> str:
        return f"{self.kind} in {self.stage.variant} {self.stage.step}: {self.detail}"


class SetupError(Exception):
    """The child failed outside any kernel: there is no device, or the generator is at fault."""


def variants(program: Program, settings: Settings) -> dict[str, str | None]:
    """The value of --vectorize for each build."""
    return {"portable": None} if settings.portable else {"scalar": "off", "vector": program.vectorize}


def check(
    pipe: Connection, device: opencl.Device | Path, settings: Settings, job: int | Program, only: str | None
) -> Failure | None:
    """`device` is a folder for files if the program goes through a stored image."""
    program, buffers = generate(job, settings.half) if isinstance(job, int) else (job, evaluate(job))
    text = source(program)
    for variant, vectorize in variants(program, settings).items():
        if only not in (None, variant):
            continue
        try:
            pipe.send(stage := Stage(variant, "build"))
            if isinstance(device, Path):
                image = offline.build(settings.compiler, device, text, vectorize)
                pipe.send(stage := Stage(variant, "run"))
                problem = offline.run(settings.launcher, program, buffers, image)
            else:
                kernel = running.build(device, text, vectorize)
                pipe.send(stage := Stage(variant, "run"))
                problem = running.run(device, program, buffers, kernel)
            if problem:
                return Failure(stage, "mismatch", problem)
        except opencl.OpenCLError as error:
            return Failure(stage, "error", str(error))
    return None


def serve(pipe: Connection, settings: Settings, cache: str) -> None:
    os.setpgid(0, 0)  # so that a hung compiler process ends with this one
    os.environ.update(XDG_CACHE_HOME=cache, WEFT_CACHE_DIR=cache)
    device = Path(cache) if settings.launcher else opencl.Device(settings.device)
    with suppress(EOFError):
        while True:
            pipe.send(check(pipe, device, settings, *pipe.recv()))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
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
        """Runs a seed or a program in every variant, or in `only` one; returns the first failure."""
        if not self.process:
            self.start()
        failure = self.exchange(job, only)
        self.jobs += 1
        # Wrong code may have damaged the child, which must not count against the next program.
        if self.jobs == JOBS_PER_CHILD or (
            failure and (failure.kind != "error" or failure.stage.step == "run")
        ):
            self.stop()
        return failure

    def exchange(self, job: int | Program, only: str | None) -> Failure | None:
        assert self.process
        stage = None
        try:
            self.pipe.send((job, only))
            while self.pipe.poll(self.settings.timeout):
                message: Stage | Failure | None = self.pipe.recv()
                if not isinstance(message, Stage):
                    return message
                stage = message
            kind, detail = "hang", f"no answer in {self.settings.timeout:g} s"
        except (EOFError, ConnectionError):
            self.process.join(self.settings.timeout)
            status = self.process.exitcode or 0
            kind, detail = "crash", signal.Signals(-status).name if status < 0 else f"exit status {status}"
        if stage is None:
            raise SetupError(f"the child process failed before it built a kernel: {detail}")
        return Failure(stage, kind, detail)
