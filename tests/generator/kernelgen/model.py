"""The tree of a generated program. Nodes are immutable, and expressions have no side effects."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from .datatypes import Number, Type, element_of

# From here on, Weft needs its variant with 64-bit ids.
WIDE_ID = 1 << 31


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
class Window:
    """The place of an argument in a buffer that several arguments share."""

    whole: Object
    origin: int  # in bytes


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
    window: Window | None = None

    @property
    def storage(self) -> Object:
        return self.window.whole if self.window else self

    @property
    def origin(self) -> int:
        return self.window.origin if self.window else 0

    @property
    def is_buffer(self) -> bool:
        return self.space not in ("local", "private")


@dataclass(frozen=True)
class WorkItem(Expr):
    query: str  # the function's name without "get_"
    dimension: int | None = None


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
class Component(Expr):
    """`vector[index]`."""

    vector: Expr
    index: Expr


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
class Word(Expr):
    """A number at any offset in an array of bytes."""

    base: Expr
    index: Expr
    space: str
    how: str  # through a "packed" struct, an "unaligned" typedef, or a "cast", which only CPUs tolerate


@dataclass(frozen=True)
class Member(Expr):
    base: Expr
    field: int


@dataclass(frozen=True)
class AddressOf(Expr):
    """The address of a place or of an array's end, cast if the pointer's target is another type."""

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
    unrolled: bool = False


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
    scope: str = "work_group"  # or "sub_group"


@dataclass(frozen=True)
class Collective(Statement):
    """A call of `work_group_NAME` or `sub_group_NAME`. Functions of a ballot get that of their operand."""

    result: Variable
    scope: str
    name: str
    operands: tuple[Expr, ...]


@dataclass(frozen=True)
class Atomic(Statement):
    """An atomic update whose result is dropped."""

    name: str
    place: Index
    value: Expr
    form: str = "call"  # or one of spellings.UPDATES


@dataclass(frozen=True)
class Locked(Statement):
    """Under the lock of a slot, updates the slot's total with plain accesses, and may draw a ticket."""

    form: str  # one of spellings.LOCKS
    locks: Object
    slot: Expr
    name: str
    totals: Object
    value: Expr
    counter: Object | None = None  # for each slot, how many tickets have been drawn


@dataclass(frozen=True)
class Redeem(Statement):
    """`marks[ticket] = 1`. No expression sees a ticket, since its value depends on the order."""

    counter: Object
    marks: Object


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

    @property
    def is_uniform(self) -> bool:
        return all(
            size % local == 0 for size, local in zip(self.global_size, self.local_size or (), strict=False)
        )

    @property
    def is_wide(self) -> bool:
        return any(
            size + offset > WIDE_ID for size, offset in zip(self.global_size, self.offset or (), strict=False)
        )


@dataclass(frozen=True)
class Program(Node):
    body: Block
    functions: tuple[Function, ...]
    launch: Launch
    vectorize: str = "auto"
    guard_before: bool = False  # whether buffers start at a guard page, rather than end at one
    restrict: bool = False
    standard: str = "CL1.2"

    @cached_property
    def nodes(self) -> list[Node]:
        return walk(self.body)

    @cached_property
    def all_nodes(self) -> list[Node]:
        """Those of the helper functions too."""
        return self.nodes + walk(self.functions)

    @property
    def objects(self) -> list[Object]:
        return named(self.all_nodes, Object)

    @property
    def buffers(self) -> list[Object]:
        return named((item.storage for item in self.objects if item.is_buffer), Object)

    @property
    def has_aliases(self) -> bool:
        windows = [item.window for item in self.objects if item.window]
        return len(set(windows)) < len(windows)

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


def modular(name: str, a: Expr, b: Expr) -> Expr:
    """An operation that would overflow a signed type, done in the unsigned one."""
    type_ = a.number
    if not type_.is_signed or (type_.is_promoted and name in ("+", "-", "*")):
        return op(name, a, b)
    return cast(op(name, cast(a, type_.unsigned), cast(b, type_.unsigned)), type_)


def vector_of(node: Expr) -> Expr:
    """What is left when the choices of components are taken off."""
    return vector_of(node.vector) if isinstance(node, Swizzle | Component) else node


def at(base: Expr, index: Expr) -> Index:
    return Index(element_of(base.type), base, index)
