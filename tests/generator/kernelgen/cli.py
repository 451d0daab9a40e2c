"""Checks an OpenCL implementation against random kernels whose results are computed in Python.

It uses the first platform that the ICD loader lists: set OCL_ICD_VENDORS=build/vendors/ for the build tree.
"""

import argparse
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock

from . import builds
from . import model as m
from .datatypes import size_of
from .evaluation import evaluate
from .features import AVOIDABLE, AVOIDED_ON_GPUS
from .generation import generate
from .outcomes import Covered, Failure, SetupError
from .printing import source
from .reducing import reduce
from .settings import Settings
from .worker import Worker

MAX_DETAIL = 400


def seed_range(text: str) -> range:
    first, _, end = text.partition("..")
    seeds = range(int(first), int(end) if end else int(first) + 1)
    if not seeds:
        raise argparse.ArgumentTypeError(f"{text} holds no seed")
    return seeds


def names_from(choices: tuple[str, ...]) -> Callable[[str], tuple[str, ...]]:
    def parse(text: str) -> tuple[str, ...]:
        names = choices if text == "all" else tuple(text.split(","))
        for name in names:
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is none of {', '.join(choices)}")
        return names

    return parse


def default_weftc() -> str:
    """The compiler of the build tree that the loader is pointed at, or else the installed one."""
    folder = Path(os.environ.get("OCL_ICD_VENDORS", os.devnull)).parent / "bin"
    return shutil.which("weftc", path=folder) or "weftc"


def listing(program: m.Program, names: list[str]) -> str:
    """The source, after comments that give the launch and the arguments."""
    launch, buffers = program.launch, evaluate(program)
    lines = [f"global {launch.global_size}, local {launch.local_size}, offset {launch.offset}"]
    lines += [f"{name} build: {' '.join(builds.describe(name, program).weftc_options)}" for name in names]
    lines.append(f"buffers {'start' if program.guard_before else 'end'} at a guard page")
    for item in program.parameters:
        if isinstance(item, m.Argument):
            lines.append(f"{item.name} = {item.value}")
        elif item.is_buffer:
            data = buffers[item.storage.name].before
            lines.append(f"{item.name}: {data.size} of {data.dtype}, from {', '.join(map(str, data[:4]))}")
            if item.window:
                lines[-1] += (
                    f"; of which it is {size_of(item.type)} bytes at {item.origin} in {item.storage.name}"
                )
        else:
            lines.append(f"{item.name}: {size_of(item.type)} bytes")
    return "".join(f"// {line}\n" for line in lines) + source(
        program, all(builds.describe(name, program).is_strict for name in names)
    )


def print_coverage(covered: Counter[Covered]) -> None:
    for heading in ("features", "builds", "skipped"):
        counts = sorted((item.name, count) for item, count in covered.items() if item.heading == heading)
        if counts:
            print(f"{heading}: {', '.join(f'{name} ({count})' for name, count in counts)}")


def run_seeds(seeds: range, jobs: int, settings: Settings) -> int:
    pending, lock, cancelled = iter(seeds), Lock(), Event()
    outcomes: Counter[str] = Counter()
    covered: Counter[Covered] = Counter()
    start = time.monotonic()

    def record(seed: int, failure: Failure | None) -> None:
        outcomes[failure.kind if failure else "correct"] += 1
        if failure:
            print(f"seed {seed}: {str(failure)[:MAX_DETAIL].rstrip()}", flush=True)
        if outcomes.total() % 500 == 0:
            print(f"{outcomes.total()} of {len(seeds)} done", file=sys.stderr)

    def work() -> None:
        worker = Worker(settings)
        try:
            while not cancelled.is_set() and (seed := next(pending, None)) is not None:
                try:
                    failure = worker.check(seed)
                except SetupError as error:
                    cancelled.set()
                    raise SetupError(f"seed {seed}: {error}") from None
                with lock:
                    record(seed, failure)
        finally:
            worker.stop()
            with lock:
                covered.update(worker.covered)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for thread in [pool.submit(work) for _ in range(jobs)]:
                thread.result()
        finally:
            cancelled.set()
    print_coverage(covered)
    counts = ", ".join(f"{count} {kind}" for kind, count in outcomes.most_common())
    print(f"{len(seeds)} kernels in {time.monotonic() - start:.0f} s: {counts}")
    return 0 if outcomes["correct"] == len(seeds) else 1


def reduce_seed(seed: int, settings: Settings) -> int:
    program, worker = generate(seed, settings.avoided)[0], Worker(settings)
    try:
        original = worker.check(seed)
        if not original:
            print(f"seed {seed} does not fail", file=sys.stderr)
            return 1
        failures = [original]

        def fails(candidate: m.Program) -> bool:
            failure = worker.check(candidate, only=original.stage.build)
            if not failure or (failure.stage, failure.kind) != (original.stage, original.kind):
                return False
            failures.append(failure)
            return True

        print(
            f"seed {seed}: {str(original)[:MAX_DETAIL]}\nCtrl-C stops at the smallest so far", file=sys.stderr
        )
        with suppress(KeyboardInterrupt):
            for smaller in reduce(program, fails):
                program = smaller
                print(len(program.nodes), end=" ", file=sys.stderr, flush=True)
        print("nodes", file=sys.stderr)
    finally:
        worker.stop()
    print(
        "".join(f"// {line}\n" for line in str(failures[-1]).splitlines())
        + listing(program, [original.stage.build]),
        end="",
    )
    return 0


def main() -> int:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--portable", action="store_true", help="build once, without Weft's --vectorize option"
    )
    common.add_argument(
        "--without",
        type=names_from(AVOIDABLE),
        default=(),
        help=f"leave out some of {','.join(AVOIDABLE)}; a seed then means another kernel",
    )
    common.add_argument("--no-half", action="store_true", help="the same as --without half")
    common.add_argument(
        "--timeout", type=float, default=Settings.timeout, help="seconds before a step is a hang"
    )
    common.add_argument("--gpu-target", default="nvptx", help="what the build 'tiled' is compiled for")
    common.add_argument("--device", default="cpu", choices=["cpu", "gpu", "simulator"])
    common.add_argument("--compiler", default="", help="make stored images with this weftc command")
    common.add_argument("--launcher", default="", help="run those with this launch_image command")
    common.add_argument(
        "--builds",
        type=names_from(builds.NAMES),
        default=(),
        help=f"take each of these that applies: all, or some of {','.join(builds.NAMES)}",
    )
    common.add_argument("--weftc", default=default_weftc(), help="the compiler for SPIR-V and for variants")
    common.add_argument(
        "--max-build-seconds", type=float, help="fail a build that takes more CPU time than this"
    )
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", parents=[common], help="check seeds; exit with 1 if any fails")
    run.add_argument("seeds", type=seed_range, help="N, or FIRST..END without END itself")
    run.add_argument("--jobs", "-j", type=int, default=len(os.sched_getaffinity(0)))
    for name, text in (("show", "print a seed's launch and source"), ("reduce", "shrink a failing seed")):
        commands.add_parser(name, parents=[common], help=text).add_argument("seed", type=int)
    args = parser.parse_args()
    if bool(args.compiler) != bool(args.launcher):
        parser.error("--compiler and --launcher go together")
    if args.launcher and not {"scalar", "vector"}.issuperset(args.builds):
        parser.error("--launcher runs only the builds scalar and vector")
    avoided = [*args.without, *["half"] * args.no_half, *AVOIDED_ON_GPUS * (args.device == "gpu")]
    simulates = args.device == "simulator"
    if simulates:
        os.environ.update(WEFT_DEVICES="simulator", WEFT_SIMULATOR_OPTIMISE="0")
        avoided.append("wide-ids")
    settings = Settings(
        portable=args.portable or simulates,
        avoided=frozenset(avoided),
        timeout=args.timeout,
        compiler=args.compiler,
        launcher=args.launcher,
        device="accelerator" if simulates else args.device,
        weftc=args.weftc,
        gpu_target=args.gpu_target,
        builds=args.builds,
        max_build_seconds=args.max_build_seconds,
    )
    try:
        if args.command == "run":
            return run_seeds(args.seeds, max(1, args.jobs), settings)
        if args.command == "reduce":
            return reduce_seed(args.seed, settings)
    except SetupError as error:
        print(f"fuzz: {error}", file=sys.stderr)
        return 2
    program = generate(args.seed, settings.avoided)[0]
    print(listing(program, settings.builds_of(args.seed, program)), end="")
    return 0
