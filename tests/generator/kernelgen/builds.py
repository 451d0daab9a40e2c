"""The ways in which a program can be built, and which of them a seed takes."""

import platform
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from . import model as m
from .datatypes import Pointer

# What each level adds to the one before, by the names in /proc/cpuinfo.
LEVELS = {
    "x86-64": "",
    "x86-64-v2": "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3",
    "x86-64-v3": "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}
VARIANTS = ("local", "distinct", "local+distinct", "stream", "counted")
NAMES = ("scalar", "vector", "checked", "spirv", "mixed", "unoptimised", "tiled", *LEVELS, *VARIANTS)


@dataclass(frozen=True)
class Build:
    name: str
    options: tuple[str, ...]
    facts: tuple[str, ...] = ()  # those of the variant that is to run, in the order of Weft's trace

    @property
    def variant(self) -> str:
        return ",".join(self.facts) or "general"

    @property
    def is_strict(self) -> bool:
        """Checking mode is right to object to an unaligned word behind a plain cast."""
        return self.name == "checked"

    @property
    def weftc_options(self) -> list[str]:
        return [*self.options, f"--variant={self.variant}"]


@cache
def host_levels() -> list[str]:
    if platform.machine() != "x86_64":
        return []
    words, levels = set(Path("/proc/cpuinfo").read_text().split()), []
    for level, flags in LEVELS.items():
        if not words.issuperset(flags.split()):
            break
        levels.append(level)
    return levels


def defeats_distinct(node: m.Node) -> bool:
    """Whether work-items communicate through the node, or it loads an address."""
    match node:
        case (
            m.Atomic()
            | m.Ticket()
            | m.Locked()
            | m.Collective(scope="work_group")
            | m.Barrier(scope="sub_group")
        ):
            return True
        case m.Index(type=Pointer()):
            return True
    return False


def applies(name: str, program: m.Program) -> bool:
    """Whether this machine can run the build, and Weft's runtime could choose it for the program."""
    facts, launch = name.split("+"), program.launch
    if name in LEVELS:
        return name in host_levels()
    if name in VARIANTS and launch.is_wide:
        return False
    if "local" in facts and not (launch.local_size and launch.is_uniform and not launch.required):
        return False
    if name == "stream" and any(isinstance(n, m.Loop | m.Irreducible | m.Barrier) for n in program.all_nodes):
        return False
    return not ("distinct" in facts or name == "stream") or not any(map(defeats_distinct, program.all_nodes))


def describe(name: str, program: m.Program) -> Build:
    options = ["-w", "-cl-fp32-correctly-rounded-divide-sqrt"]
    if program.standard != "CL1.2":
        options.append(f"-cl-std={program.standard}")
    vectorize = {"scalar": "off", "unoptimised": "off"}.get(name, program.vectorize)
    if name in ("portable", "mixed", "tiled"):
        vectorize = "auto"
    if vectorize != "auto":
        options.append(f"--vectorize={vectorize}")
    if name == "unoptimised":
        options.append("-cl-opt-disable")
    if name in LEVELS:
        options.append(f"--target={name}")
    local = "local=" + "x".join(map(str, (*(program.launch.local_size or ()), 1, 1, 1)[:3]))
    facts = name.split("+") if name in (*VARIANTS, "checked") else []
    if program.launch.is_wide:
        facts.append("wide")
    return Build(name, tuple(options), tuple(local if fact == "local" else fact for fact in facts))


def choose(seed: int, program: m.Program) -> list[str]:
    """The two plain builds and one more, of a kind that the program allows."""
    random = Random(seed)
    kinds = [
        [name for name in kind if applies(name, program)]
        for kind in (["checked"], ["spirv"], ["mixed"], ["unoptimised"], LEVELS, VARIANTS)
    ]
    # Few programs can stream, or must be kept from distinct buffers, so those get more turns.
    if applies("stream", program) and random.random() < 0.6:
        return ["scalar", "vector", "stream"]
    if program.has_aliases and applies("distinct", program) and random.random() < 0.3:
        return ["scalar", "vector", "distinct"]
    return ["scalar", "vector", random.choice(random.choice([kind for kind in kinds if kind]))]
