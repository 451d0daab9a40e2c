"""Long counted loops, whose iterations a scalar work-item may put into vectors, and the records they read."""

from collections.abc import Callable

from . import accesses, cooperation, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Bounded, Context
from .datatypes import INT, UINT, ULONG, ArrayOf, Record

# How far from the counter a line's element may lie.
REACH = 3


class Sweep:
    """Makes the statements of one loop. Some rest on earlier iterations, and some do not."""

    def __init__(self, c: Context) -> None:
        self.c = c
        self.trips = c.pick(9, 16, 19, 32, 40, 70)
        self.i = m.Variable(c.pick(INT, INT, UINT, ULONG), c.name("sweep"))
        self.type = c.pick(*c.types)
        self.line = m.Object(ArrayOf(self.type, self.trips + REACH), c.name("line"), "private")
        self.bits = m.Variable(c.pick(UINT, ULONG), c.name("bits"))
        self.fresh = m.Variable(self.type, c.name("fresh"))

    def element(self) -> m.Expr:
        c = self.c
        if c.chance(0.1):
            return m.at(self.line, ix.index_below(c, self.trips))
        return m.at(self.line, m.op("+", self.i, c.pick(0, 0, 0, 0, 1, REACH)))

    def free_value(self) -> m.Expr:
        c = self.c
        read = accesses.input_element(c, self.type, self.trips, self.i)
        other = c.pick(self.element(), ex.coerce(c, self.i, self.type), ex.literal(c, self.type))
        return ex.operation(c, read, other)

    def condition(self) -> m.Expr:
        c = self.c
        match c.pick("bit", "input", "input", "any"):
            case "bit":
                return m.op("!=", m.op("&", self.bits, 1), 0)
            case "input":
                return m.op("<", m.op("&", accesses.input_element(c, UINT, self.trips, self.i), 7), 3)
        return ex.condition(c, False, 0)

    def step(self, depth: int) -> m.Statement:
        c = self.c
        match c.pick("sum", "sum", "store", "update", "keep", "fresh", *("branch",) * 2 * depth):
            case "sum":
                return effects.observe(c, ex.operation(c, self.fresh, self.free_value()))
            case "store":
                return m.Assign(self.element(), ex.operation(c, self.fresh, self.free_value()))
            case "update":
                return effects.accumulate(c, self.element(), self.fresh)
            case "keep":
                kept = c.pick(*c.scope.variables)
                return m.Assign(kept, ex.coerce(c, self.fresh, kept.number))
            case "fresh":
                return m.Assign(self.fresh, self.free_value())
        return m.If(self.condition(), self.steps(depth - 1), self.steps(depth - 1) if c.chance(0.3) else ())

    def steps(self, depth: int) -> m.Block:
        return tuple(self.step(depth) for _ in range(self.c.between(1, 2)))

    def loop(self, body: m.Block) -> m.Loop:
        c, i = self.c, self.i
        limit = c.known(i.number, self.trips)
        if c.chance(0.2):
            limit = m.cast(ix.confine(c, ix.raw_index(c), self.trips + 1).expr, i.number)
        if i.type != INT or c.chance(0.7):
            return ix.counting(i, limit, body)
        start, step = m.Assign(i, m.op("-", limit, 1)), m.Assign(i, m.op("-", i, c.pick(1, 1, 2)))
        return m.Loop("for", m.op(">=", i, 0), body, start, step)


def sweep(c: Context) -> m.Block:
    if c.scope.loops or c.in_helper:
        return ()
    s = Sweep(c)
    length, each = m.Const(s.i.type, s.trips + REACH), m.at(s.line, s.i)
    before = (
        ix.counting(s.i, length, (m.Assign(each, ex.coerce(c, s.i, s.type)),)),
        m.Assign(s.bits, ex.leaf(c, s.bits.number, False)),
    )
    with c.within(loops=1, converged=False):
        c.declare(lane_terms=(Bounded(s.i, 0, s.trips - 1),))
        shift = m.Assign(s.bits, m.op(">>", s.bits, c.pick(1, 1, 3)))
        body = (m.Assign(s.fresh, s.free_value()), *s.steps(2), s.step(1), shift)
    return (*before, s.loop(body), ix.counting(s.i, length, (effects.observe(c, each),)))


def field_exchange(c: Context, filler: Callable[[Context], m.Block]) -> m.Block:
    """Records in local memory that are only ever used a field at a time."""
    field, count, size = c.pick(*c.types).of_width(1), c.between(2, 5), ix.group_size(c)
    tile, barrier = cooperation.local_array(c, Record(c.name("Struct"), (field,) * count), size), m.Barrier()
    own, i = m.at(tile, ix.linear_id(c, "local").expr), m.Variable(INT, c.name("i"))

    def reading(index: m.Expr) -> m.Statement:
        return effects.observe(c, m.Member(field, m.at(tile, index), c.between(0, count - 1)))

    writes = (m.Assign(m.Member(field, own, n), ex.value(c, field, 0)) for n in range(count))
    reads: m.Block = (reading(ix.member_of_group(c)),)
    if not c.scope.loops:
        reads += (ix.counting(i, ix.own_group_size(c, INT), (reading(i),)),)
    return (*writes, barrier, *reads, *filler(c), *cooperation.closing(c, barrier))
