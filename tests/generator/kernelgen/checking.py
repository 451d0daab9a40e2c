"""Takes a program through one build and its launch."""

import ctypes
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import opencl

from . import builds, offline, running, schedules
from . import model as m
from .arithmetic import UndefinedError
from .builds import VARIANTS, Build
from .evaluation import USUAL_SUB_GROUP_SIZE, Buffer, evaluate
from .features import features_of, uses_sub_groups
from .generation import generate
from .images import Image
from .outcomes import CheckError, Covered, Failure, SkipError, Stage
from .printing import KERNEL_NAME, source
from .settings import Settings

# Enough of the trace's end to hold the last launch, which the reads of its buffers follow.
TRACE_TAIL_BYTES = 1 << 16


def run_tool(command: list[str], given: bytes, kind: str) -> bytes:
    """The tool's output. If it fails, so does the check, with that kind."""
    result = subprocess.run(command, input=given, capture_output=True, check=False)
    if result.returncode:
        log = result.stderr.decode(errors="replace")
        raise CheckError(kind, f"{Path(command[0]).name} exits with {result.returncode}: {log}")
    return result.stdout


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@contextmanager
def checking_mode() -> Iterator[None]:
    """Programs that are built within this get checked code, and any finding is a false alarm."""
    with tempfile.TemporaryFile("w+") as log:
        saved = os.dup(sys.stderr.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
        os.environ["WEFT_CHECK"] = "1"
        try:
            yield
        finally:
            del os.environ["WEFT_CHECK"]
            os.dup2(saved, sys.stderr.fileno())
            os.close(saved)
            log.seek(0)
            if findings := log.read():
                raise CheckError("false alarm", findings)


class Checker:
    def __init__(self, settings: Settings, folder: Path, tell: Callable[[Stage | Covered], None]) -> None:
        self.settings, self.folder, self.tell = settings, folder, tell
        self.trace = folder / "trace.json"
        if not settings.launcher:
            os.environ.update(WEFT_TRACE=str(self.trace), WEFT_TUNE="mix")
            self.device = opencl.Device(settings.device)

    def check(self, job: int | m.Program, only: str | None) -> Failure | None:
        """Takes a seed through its builds, or a program through `only` one; returns the first failure."""
        seed = job if isinstance(job, int) else 0
        program = job if isinstance(job, m.Program) else generate(seed, self.settings.avoided)[0]
        self.results: dict[int, dict[str, Buffer]] = {}  # by the size of sub-groups
        for feature in features_of(program):
            self.tell(Covered("features", feature))
        for name in [only] if only else self.settings.builds_of(seed, program):
            try:
                self.check_build(program, builds.describe(name, program))
            except SkipError as reason:
                self.tell(Covered("skipped", f"{name}: {reason}"))
            except CheckError as error:
                return Failure(self.stage, error.kind, str(error))
            else:
                is_refused = name in VARIANTS and name != "local" and program.has_aliases
                self.tell(Covered("builds", "variant refused for aliases" if is_refused else name))
        return None

    def enter(self, build: Build, step: str) -> None:
        self.stage = Stage(build.name, step)
        self.tell(self.stage)

    def check_build(self, program: m.Program, build: Build) -> None:
        if not builds.applies(build.name, program):
            raise SkipError("it does not apply")
        self.enter(build, "build")
        try:
            with checking_mode() if build.name == "checked" else nullcontext():
                problem = (self.run_offline if self.settings.launcher else self.run)(program, build)
        except opencl.OpenCLError as error:
            raise CheckError("error", str(error)) from None
        if problem:
            raise CheckError("mismatch", problem)

    def expected(self, program: m.Program, sub_group_size: Callable[[], int]) -> dict[str, Buffer]:
        size = sub_group_size() if uses_sub_groups(program) else USUAL_SUB_GROUP_SIZE
        if size not in self.results:
            try:
                self.results[size] = evaluate(program, size)
            except UndefinedError as reason:
                raise SkipError(f"{reason}, with its sub-groups") from None
        return self.results[size]

    def run_offline(self, program: m.Program, build: Build) -> str | None:
        image = offline.build(self.settings.compiler, self.folder, source(program), build)
        self.enter(build, "run")
        buffers = self.expected(program, lambda: Image(image.read_bytes()).codes[0].sub_group_size)
        return offline.run(self.settings.launcher, program, buffers, image)

    def run(self, program: m.Program, build: Build) -> str | None:
        text, start = source(program, build.is_strict), time.monotonic()
        if build.name == "mixed":
            return self.run_mixed(program, text, build)
        if build.name == "tiled":
            return self.run_tiled(program, text, build)
        if build.name == "spirv":
            handle, label = self.through_spirv(text, build), build.variant
        elif build.name in VARIANTS:
            handle, label = self.with_variant(program, text, build)
        else:
            handle, label = self.device.program(text, " ".join(build.options)), build.variant
        with running.kernel_of(handle, KERNEL_NAME) as kernel:
            self.check_build_time(text, build, time.monotonic() - start)
            self.enter(build, "run")
            buffers = self.expected(
                program, lambda: running.sub_group_size(self.device, kernel, program.launch)
            )
            labels, problem = self.run_each_code(program, buffers, kernel)
        if not problem and not self.settings.portable and label not in labels:
            raise CheckError("wrong variant", f"the code labelled {' and '.join(labels)} ran, not {label}")
        return problem

    def run_each_code(
        self, program: m.Program, buffers: dict[str, Buffer], kernel: ctypes.c_void_p
    ) -> tuple[list[str], str | None]:
        """Launches until each code that suits the launch has had the first box. Returns their labels."""
        labels: list[str] = []
        while True:
            problem = running.run(self.device, program, buffers, kernel)
            launch = {} if self.settings.portable else self.last_launch()
            labels.append(str(launch.get("variant")))
            if problem or len(labels) >= launch.get("codes", 1):
                return labels, problem and f"from {labels[-1]}: {problem}"

    def run_mixed(self, program: m.Program, text: str, build: Build) -> str | None:
        variants = schedules.variants_of(program, builds.applies("distinct", program))
        image = self.compile(text.encode(), *build.options, *(f"--variant={name}" for name in variants))
        labels, problem = self.run_image(program, image, build)
        if not problem and len(labels) <= len(variants):
            raise CheckError("wrong variant", f"of {variants}, only {labels} ran")
        return problem

    def run_tiled(self, program: m.Program, text: str, build: Build) -> str | None:
        variant = schedules.gpu_variant_of(program)
        options = (*build.options, f"--target={self.settings.gpu_target}", f"--variant={variant}")
        labels, problem = self.run_image(program, self.compile(text.encode(), *options), build)
        if problem:
            return problem
        if labels == ["general"]:
            raise CheckError("wrong variant", f"the general code ran, not {variant}")
        if self.last_launch()["items_per_thread"] > 1:
            self.tell(Covered("features", "tiles"))
        return None

    def run_image(self, program: m.Program, image: bytes, build: Build) -> tuple[list[str], str | None]:
        with running.kernel_of(running.build_binary(self.device, image), KERNEL_NAME) as kernel:
            self.enter(build, "run")
            buffers = self.expected(
                program, lambda: running.sub_group_size(self.device, kernel, program.launch)
            )
            return self.run_each_code(program, buffers, kernel)

    def compile(self, given: bytes, *options: str, kind: str = "error") -> bytes:
        return run_tool([self.settings.weftc, "-", *options, "-o", "-"], given, kind)

    def emit_spirv(self, text: str, build: Build) -> bytes:
        return self.compile(text.encode(), "--emit-spirv", *build.options, kind="refusal")

    def through_spirv(self, text: str, build: Build) -> ctypes.c_void_p:
        if not running.takes_spirv(self.device):
            raise SkipError("the device takes no SPIR-V")
        module = self.emit_spirv(text, build)
        if validator := shutil.which("spirv-val"):
            run_tool([validator, "-"], module, "invalid module")
        else:
            self.tell(Covered("skipped", "spirv-val: it is not installed"))
        return running.build_spirv(self.device, module, " ".join(build.options))

    def with_variant(self, program: m.Program, text: str, build: Build) -> tuple[ctypes.c_void_p, str]:
        """A program whose first launch takes the variant if it may, and the label that must run."""
        image = Image(self.compile(text.encode(), *build.weftc_options))
        general, variant = image.codes
        if build.name == "stream" and not (general.can_stream and variant.can_stream):
            raise SkipError("no store can stream")
        if variant.sub_group_size != general.sub_group_size:
            raise CheckError("mismatch", "the variant's sub-groups are not those of the general code")
        if build.name == "stream":
            image.label_variant_distinct()
        label = "distinct" if build.name == "stream" else build.variant
        is_refused = program.has_aliases and "distinct" in label
        return running.build_binary(self.device, image.encode()), "general" if is_refused else label

    def check_build_time(self, text: str, build: Build, elapsed: float) -> None:
        """Repeats a build that may have been slow in a process of its own, whose CPU time is then known."""
        bound = self.settings.max_build_seconds
        # Code generation can keep several threads busy, but takes under half of the time.
        if bound is None or elapsed < bound / 2:
            return
        start = children_seconds()
        given = self.emit_spirv(text, build) if build.name == "spirv" else text.encode()
        self.compile(given, *build.weftc_options)
        if (seconds := children_seconds() - start) > bound:
            raise CheckError("slow build", f"{seconds:.1f} s of CPU time")

    def last_launch(self) -> dict[str, Any]:
        with self.trace.open("rb") as file:
            file.seek(max(0, self.trace.stat().st_size - TRACE_TAIL_BYTES))
            launches = [line for line in file if b'"cat":"launch"' in line]
        return dict(json.loads(launches[-1].rstrip(b",\n"))["args"])
