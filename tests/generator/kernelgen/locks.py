"""Statements that take locks. What they do under a lock gives one result in any order."""

from dataclasses import replace
from math import prod

from . import cooperation
from . import expressions as ex
from . import indices as ix
from . import model as m
from .arithmetic import COMBINERS
from .context import Context, View
from .datatypes import UCHAR, UINT, Number, element_of, size_of
from .spellings import LOCKS

# No loop has more turns.
MOST_TURNS = 10
# Larger totals are slow to clear, and fill local memory.
MAX_TOTAL_BYTES = 16


def new_lock(c: Context, space: str, slots: int, has_tickets: bool) -> m.Locked:
    def array(element: Number, length: int) -> m.Object:
        if space == "local":
            return cooperation.local_array(c, element, length)
        return c.buffer(element, length, space, zeroed=True)

    integers = (t for t in c.types if not t.is_float and t.width != 3 and size_of(t) <= MAX_TOTAL_BYTES)
    type_, name = c.pick(UINT, *integers), c.pick("add", "add", "xor", *COMBINERS)
    totals = array(type_, slots) if space == "local" else c.buffer(type_, slots, space)
    counter = array(UINT, slots) if has_tickets else None
    return m.Locked(
        c.spelling(*LOCKS), array(UINT, 2 * slots), slot(c, slots), name, totals, operand(c, totals), counter
    )


def slot(c: Context, slots: int) -> m.Expr:
    return m.cast(ix.index_below(c, slots, c.chance(0.3)), UINT) if slots > 1 else m.Const(UINT, 0)


def operand(c: Context, totals: m.Object) -> m.Expr:
    type_ = element_of(totals.type)
    assert isinstance(type_, Number)
    return ex.value(c, type_, 1)


def use(c: Context, lock: m.Locked, slots: int, marks: m.Object | None, between: m.Block) -> m.Block:
    """Some or all work-items take the lock, perhaps twice, and use their tickets after `between`."""
    before: m.Block = (lock,)
    after: m.Block = (m.Redeem(lock.counter, marks),) if lock.counter and marks else ()
    if c.chance(0.2):
        before += (replace(lock, slot=slot(c, slots), value=operand(c, lock.totals), counter=None),)
    if c.chance(0.65):
        return before + between + after
    flag = m.Variable(UINT, c.name("flag"))
    decide = m.Assign(flag, m.cast(ex.condition(c), UINT))
    return (decide, m.If(flag, before), *between, *((m.If(flag, after),) if after else ()))


def global_lock(c: Context) -> m.Block:
    if c.avoids("locks") or c.in_helper or c.scope.loops > 1:
        return ()
    slots, has_tickets = c.pick(1, 1, 2, 5), c.chance(0.7)
    capacity = prod(c.launch.global_size) * MOST_TURNS**c.scope.loops * slots
    marks = c.buffer(UCHAR, capacity, "global", zeroed=True) if has_tickets else None
    between = (m.Barrier(c.chance(0.5)),) if c.uses_barriers and c.scope.converged else ()
    return use(c, new_lock(c, "global", slots, has_tickets), slots, marks, between)


def local_lock(c: Context, filler: cooperation.Filler) -> m.Block:
    if c.avoids("locks"):
        return ()
    slots, barrier = c.pick(1, 1, 3), m.Barrier()
    lock, capacity = new_lock(c, "local", slots, c.chance(0.7)), ix.group_size(c) * slots
    marks = cooperation.local_array(c, UCHAR, capacity) if lock.counter else None
    cells = (item for item in (lock.locks, lock.totals, lock.counter, marks) if item)
    body: m.Block = (*(cooperation.clearing(c, item, zero=item != lock.totals) for item in cells), barrier)
    body += use(c, lock, slots, marks, (barrier,))
    if marks:
        body += (barrier, *cooperation.reading(c, View(marks, capacity, "local"), lambda _: ()))
    return (
        body
        + cooperation.reading(c, View(lock.totals, slots, "local"), filler)
        + cooperation.closing(c, barrier)
    )
