"""Names the features that a program has, for the summary of a run."""

from collections.abc import Iterator

from . import model as m
from .datatypes import ArrayOf, Record
from .spellings import is_c11
from .team_functions import PARTIAL

# What `--without` can leave out, for implementations that lack it or get it wrong.
AVOIDABLE = (
    "half",
    "opencl-2",
    "sub-groups",
    "implicit-rejoining",
    "collectives",
    "non-uniform",
    "locks",
    "unaligned",
    "casts",
    "components",
    "end-pointers",
    "chains",
    "wide-ids",
)
# A lock can hang a GPU, and a word must be aligned as its type says.
AVOIDED_ON_GPUS = ("locks", "casts", "implicit-rejoining")
LONG_INITIALISER = 64


def space_of(place: m.Expr) -> str | None:
    """The address space of an element of a named array."""
    return (
        place.base.storage.space if isinstance(place, m.Index) and isinstance(place.base, m.Object) else None
    )


def of_node(node: m.Node) -> Iterator[str]:
    match node:
        case m.Collective(scope="work_group"):
            yield "work-group collectives"
        case m.Collective():
            yield "votes and ballots" if node.name in PARTIAL else "sub-group collectives"
        case m.Barrier(scope="sub_group"):
            yield "sub-group barriers"
        case m.Locked():
            yield f"{node.locks.space} locks"
        case m.Atomic() if node.form != "call":
            yield "C11 atomics" if is_c11(node.form) else "compare-and-exchange"
        case m.Word():
            yield f"{node.space.removeprefix('const ').replace('constant', 'global')} words"
        case m.Assign(place=m.Swizzle() | m.Component()) if space_of(m.vector_of(node.place)) in (
            "global",
            "local",
        ):
            yield "shared vectors"
        case m.Assign(value=m.Index(type=Record())) if space_of(node.value) == "local":
            yield "local structs"
        case m.Component():
            yield "vector subscripts"
        case m.Object(type=ArrayOf(element=Record(packed=True))):
            yield "packed structs"
        case m.Object(type=ArrayOf(length=length)) if node.initial and length >= LONG_INITIALISER:
            yield "long initialisers"
        case m.Object() if node.name.startswith("line"):
            yield "long loops"
        case m.Variable() if node.name.startswith(("end", "hash")):
            yield "end pointers" if node.name.startswith("end") else "chains"


def features_of(program: m.Program) -> set[str]:
    features = {name for node in program.all_nodes for name in of_node(node)}
    flags = {
        "non-uniform groups": not program.launch.is_uniform,
        "64-bit ids": program.launch.is_wide,
        "call trees": any(isinstance(node, m.Call) for node in m.walk(program.functions)),
        "aliased buffers": program.has_aliases,
    }
    return features | {name for name, holds in flags.items() if holds}


def uses_sub_groups(program: m.Program) -> bool:
    return any(
        "sub_group" in node.query if isinstance(node, m.WorkItem) else node.scope == "sub_group"
        for node in program.all_nodes
        if isinstance(node, m.WorkItem | m.Collective | m.Barrier)
    )
