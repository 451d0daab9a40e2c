"""The tree of a generated program. Nodes are immutable, and expressions have no side effects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from .datatypes import Number, Type, element_of


@dataclass(frozen=True)
class Node:
    pass


@dataclass(frozen=True)
class Expr(Node):
    type: Type

    @property
    def number(self) -> Number:
        assert isinstance(self.type, Number)
        return self.type


@dataclass(frozen=True)
class Const(Expr):
    """A literal; in a vector type, one value for all components."""

    value: float


@dataclass(frozen=True)
class Argument(Expr):
    """A scalar argument of the kernel: a constant that the compiler cannot see."""

    name: str
    value: float


@dataclass(frozen=True)
class Variable(Expr):
    """A number or pointer whose address is not taken. It is declared, as zero, where its function starts."""

    name: str


@dataclass(frozen=True)
class Object(Expr):
    """A named piece of memory.

    A buffer holds the data that `fill` selects, or zeros. Any other object starts undefined, unless it has
    `initial` values.
    """

    name: str
    space: str  # "global", "const global", "constant", "local" or "private"
    is_argument: bool = False
    fill: int | None = None
    initial: tuple[float, ...] = ()

    @property
    def is_buffer(self) -> bool:
        return self.space not in ("local", "private")


@dataclass(frozen=True)
class WorkItem(Expr):
    query: str  # the function's name without "get_"
    dimension: int


@dataclass(frozen=True)
class Operation(Expr):
    """An operator or a built-in function. All its operands have one type."""

    name: str
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Select(Expr):
    """`?:`, which evaluates one side, or `select` if the condition is a vector."""

    condition: Expr
    yes: Expr
    no: Expr


@dataclass(frozen=True)
class Convert(Expr):
    operand: Expr
    how: str = "value"  # or "saturate", or "bits" for as_type


@dataclass(frozen=True)
class Swizzle(Expr):
    vector: Expr
    components: tuple[int, ...]


@dataclass(frozen=True)
class Compose(Expr):
    """A vector literal."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True)
class Index(Expr):
    base: Expr
    index: Expr


@dataclass(frozen=True)
class Packed(Expr):
    """A vector in an array of scalars: vloadN when read, vstoreN when assigned."""

    base: Expr
    index: Expr


@dataclass(frozen=True)
class Member(Expr):
    base: Expr
    field: int


@dataclass(frozen=True)
class AddressOf(Expr):
    """The address of a place, cast if the pointer's target is another type."""

    place: Expr


@dataclass(frozen=True)
class Statement(Node):
    pass


Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Assign(Statement):
    place: Expr
    value: Expr


@dataclass(frozen=True)
class If(Statement):
    condition: Expr
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Loop(Statement):
    form: str  # "for", "while" or "do"
    condition: Expr
    body: Block
    start: Assign | None = None
    step: Assign | None = None


@dataclass(frozen=True)
class Case(Node):
    value: int | None  # None is the default
    body: Block


@dataclass(frozen=True)
class Switch(Statement):
    selector: Expr
    cases: tuple[Case, ...]


@dataclass(frozen=True)
class Labelled(Statement):
    """A block followed by a label, which the block may jump to."""

    label: str
    body: Block


@dataclass(frozen=True)
class Irreducible(Statement):
    """A loop of gotos over `body` and `rest`, entered at `rest` if `skip` holds."""

    label: str
    skip: Expr
    body: Block
    rest: Block
    again: Expr


@dataclass(frozen=True)
class Jump(Statement):
    target: str  # "break", "continue", "return" or a label
    value: Expr | None = None


@dataclass(frozen=True)
class Barrier(Statement):
    orders_global: bool = False


@dataclass(frozen=True)
class Atomic(Statement):
    """An atomic update whose result is dropped."""

    name: str
    place: Expr
    value: Expr


@dataclass(frozen=True)
class Ticket(Statement):
    """`marks[atomic_inc(counter)] = 1`: uses an atomic's result, yet has one outcome in any order."""

    counter: Object
    marks: Object


@dataclass(frozen=True)
class Call(Statement):
    result: Variable
    function: str
    arguments: tuple[Expr, ...]


@dataclass(frozen=True)
class Function(Node):
    name: str
    parameters: tuple[Variable, ...]
    body: Block
    result: Expr
    noinline: bool


@dataclass(frozen=True)
class Launch:
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...] | None
    required: bool = False  # whether the kernel has reqd_work_group_size


@dataclass(frozen=True)
class Program(Node):
    body: Block
    functions: tuple[Function, ...]
    launch: Launch
    vectorize: str = "auto"
    guard_before: bool = False  # whether buffers start at a guard page, rather than end at one
    restrict: bool = False

    @cached_property
    def nodes(self) -> list[Node]:
        return walk(self.body)

    @property
    def objects(self) -> list[Object]:
        return named(self.nodes, Object)

    @property
    def parameters(self) -> list[Object | Argument]:
        """The kernel's signature: whatever its body refers to."""
        return [*(item for item in self.objects if item.is_argument), *named(self.nodes, Argument)]


Named = TypeVar("Named", Object, Argument, Variable)


def named(nodes: Iterable[Node], kind: type[Named]) -> list[Named]:
    """The distinct nodes of one kind, in order of appearance."""
    return list({node.name: node for node in nodes if isinstance(node, kind)}.values())


def walk(roots: Iterable[Node]) -> list[Node]:
    """The roots and every node below them."""
    nodes = list(roots)
    for node in nodes:
        for value in vars(node).values():
            if isinstance(value, Node):
                nodes.append(value)
            elif isinstance(value, tuple) and value and isinstance(value[0], Node):
                nodes.extend(value)
    return nodes


COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def op(name: str, first: Expr, *others: Expr | float) -> Expr:
    """An operation with the type that C gives it; plain numbers become literals."""
    type_ = first.number
    operands = (first, *(x if isinstance(x, Expr) else Const(type_, x) for x in others))
    assert all(operand.type == type_ for operand in operands), (name, operands)
    return Operation(type_.truth if name in COMPARISONS else type_, name, operands)


def cast(value: Expr, type_: Number) -> Expr:
    return value if value.type == type_ else Convert(type_, value)


def at(base: Expr, index: Expr) -> Index:
    return Index(element_of(base.type), base, index)
