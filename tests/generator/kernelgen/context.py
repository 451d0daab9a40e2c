"""What generation knows about the program so far, and about the place it is writing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from random import Random
from typing import Any, TypeVar

from . import model as m
from .datatypes import ArrayOf, Number, Type
from .spellings import is_c11

T = TypeVar("T")


@dataclass(frozen=True)
class Bounded:
    """An integer expression and the range of its values."""

    expr: m.Expr
    low: int
    high: int


@dataclass(frozen=True)
class View:
    """Memory whose first `length` elements may be read at any index."""

    base: m.Expr
    length: int
    space: str
    writable: bool = False
    addressable: bool = True  # a union's members are not, because of C's aliasing rules
    word: tuple[Number, str] | None = None  # in bytes, the `type` and `how` of the words at any offset


@dataclass(frozen=True)
class Target:
    """Where a jump may go. If `converged`, a group must take that jump as a whole."""

    name: str
    converged: bool


@dataclass(frozen=True)
class Output:
    """A buffer in which each work-item has elements of its own."""

    buffer: m.Object
    type: Number
    slot: Callable[[], m.Expr]  # makes the index of one of this work-item's elements
    guard: m.Expr | None  # which work-items have any


@dataclass(frozen=True)
class Scope:
    variables: tuple[m.Variable, ...] = ()  # may differ among work-items
    uniforms: tuple[m.Variable, ...] = ()  # the same throughout a group; assigned only where it is converged
    uniform_terms: tuple[Bounded, ...] = ()
    lane_terms: tuple[Bounded, ...] = ()
    views: tuple[View, ...] = ()
    fields: tuple[m.Expr, ...] = ()  # numbers in private structs
    targets: tuple[Target, ...] = ()
    converged: bool = True  # whether a whole group gets here together
    depth: int = 0
    loops: int = 0
    result: Number | None = None  # the return type, inside a helper function
    calls: int = 0  # how many lead here


@dataclass(frozen=True)
class Plan:
    """What is settled before a program's first statement."""

    avoided: frozenset[str]  # some of features.AVOIDABLE
    standard: str
    uses_groups: bool
    is_flat: bool  # it has no loops, so that its stores may stream


class Context:
    def __init__(self, random: Random, launch: m.Launch, types: Sequence[Number], plan: Plan) -> None:
        self.random = random
        self.launch = launch
        self.types = types
        self.plan = plan
        self.is_flat, self.uses_groups = plan.is_flat, plan.uses_groups
        self.uses_barriers = self.uses_groups and self.chance(0.7)
        self.uses_sub_groups = self.uses_groups and plan.standard == "CL3.0" and self.wants("sub-groups", 0.8)
        self.uses_collectives = (
            self.uses_groups and plan.standard != "CL1.2" and self.wants("collectives", 0.5)
        )
        self.has_aliases = self.chance(0.5)
        self.has_chain = False
        self.has_call_trees = self.chance(0.25)
        # Only an aligned vector streams, and buffers that start at a page are aligned.
        self.guard_before = self.chance(0.7 if self.is_flat else 0.3)
        self.scope = Scope()
        self.budget = random.randint(4, 13)  # statements still to write
        self.weights: dict[str, float] = {"cooperate": 1.5, "of_work_group": 1, "of_sub_groups": 1}
        self.objects: list[m.Object] = []
        self.outputs: list[Output] = []
        self.functions: list[m.Function] = []
        self.ids: dict[str, Bounded] = {}
        self.prologue: list[m.Statement] = []
        self.names = 0

    @property
    def in_helper(self) -> bool:
        return self.scope.result is not None

    @property
    def cooperates(self) -> bool:
        return self.uses_barriers or self.uses_sub_groups or self.uses_collectives

    def avoids(self, feature: str) -> bool:
        return feature in self.plan.avoided

    def wants(self, feature: str, probability: float) -> bool:
        return not self.avoids(feature) and self.chance(probability)

    def packs(self) -> bool:
        """Whether a new struct is to be packed."""
        return self.wants("unaligned", 0.35)

    def spelling(self, *forms: str) -> str:
        """One of the forms of an atomic operation that the language has."""
        return self.pick(*(form for form in forms if self.plan.standard != "CL1.2" or not is_c11(form)))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: T) -> T:
        return self.random.choice(choices)

    def between(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def weight(self, feature: str) -> float:
        """How much this program favours a feature. Leaving some out lets the others meet more often."""
        if feature not in self.weights:
            self.weights[feature] = self.pick(0.05, 1, 1, 3)
        return self.weights[feature]

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        outer = self.scope
        self.scope = replace(outer, **changes)
        yield
        self.scope = outer

    def declare(self, **additions: tuple[Any, ...]) -> None:
        """Adds to the scope's lists."""
        grown = {name: getattr(self.scope, name) + items for name, items in additions.items()}
        self.scope = replace(self.scope, **grown)

    def hidden(self, type_: Number, value: float) -> m.Expr:
        """A value that the compiler cannot see, except in a helper, which has no kernel arguments."""
        return m.Const(type_, value) if self.in_helper else m.Argument(type_, self.name("n"), value)

    def known(self, type_: Number, value: int) -> m.Expr:
        """A value as a literal or as an argument."""
        return self.hidden(type_, value) if self.chance(0.5) else m.Const(type_, value)

    def buffer(self, element: Type, length: int, space: str, zeroed: bool = False) -> m.Object:
        name = self.name("out" if space == "global" else "in")
        fill = None if zeroed else self.between(0, 4000)
        self.objects.append(m.Object(ArrayOf(element, length), name, space, is_argument=True, fill=fill))
        return self.objects[-1]

    def constant(self, type_: Number) -> float:
        if type_.is_float:
            return self.pick(0.0, -0.0, 1.0, -1.0, self.between(-64, 64) / 8, self.between(-2000, 2000) / 128)
        low, high = type_.limits
        small = self.between(max(low, -9), 17)
        return self.pick(small, small, small, self.between(low, high), self.pick(low, high))
