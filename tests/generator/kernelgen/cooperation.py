"""Statements in which a group cooperates through barriers. Each needs the whole group to arrive."""

from collections.abc import Callable

from . import accesses, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Context, View
from .datatypes import INT, UINT, ArrayOf, Number, Record, size_of

MAX_TILE_BYTES = 4096

# Writes a few arbitrary statements.
Filler = Callable[[Context], m.Block]


def local_array(c: Context, element: Number | Record, length: int) -> m.Object:
    return m.Object(ArrayOf(element, length), c.name("tile"), "local", is_argument=c.chance(0.4))


def tile_type(c: Context) -> Number:
    type_ = c.pick(*c.types)
    return type_ if size_of(type_) * ix.group_size(c) <= MAX_TILE_BYTES else type_.of_width(1)


def clearing(c: Context, cells: m.Object, zero: bool = False) -> m.Loop:
    """The group fills a local array together."""
    assert isinstance(cells.type, ArrayOf)
    lid = ix.linear_id(c, "local").expr
    i = m.Variable(lid.type, c.name("i"))
    cell, step = m.at(cells, i), m.Assign(i, m.op("+", i, ix.own_group_size(c, lid.number)))
    fill = m.Assign(cell, m.Const(cell.type, 0) if zero else ex.literal(c, cell.number))
    return m.Loop("for", m.op("<", i, cells.type.length), (fill,), m.Assign(i, lid), step)


def opening(c: Context, tile: m.Object) -> m.Block:
    """A small group has too few work-items to write all that it will read."""
    return () if c.launch.is_uniform else (clearing(c, tile), m.Barrier())


def closing(c: Context, barrier: m.Barrier) -> m.Block:
    """In a loop, reads must end before the next round's writes begin."""
    return (barrier,) if c.scope.loops or c.chance(0.3) else ()


def reading(c: Context, view: View, filler: Filler) -> m.Block:
    """Statements that may read anything in the view."""
    with c.within(views=(*c.scope.views, view)):
        return (effects.observe(c, accesses.view_element(c, view)), *filler(c))


def exchange(c: Context, filler: Filler) -> m.Block:
    """Each work-item writes an element of local memory; then all read any."""
    lid, size, barrier = ix.linear_id(c, "local"), ix.group_size(c), m.Barrier()
    tile = local_array(c, tile_type(c), size)
    own = m.at(tile, c.pick(lid.expr, lid.expr, ix.combine("-", ix.exactly(c, INT, size - 1), lid).expr))
    body: m.Block = (*opening(c, tile), m.Assign(own, ex.value(c, own.number, 1)), barrier)
    body += reading(c, View(tile, size, "local"), filler)
    if c.chance(0.4):
        # What was loaded must not be loaded again after it has been overwritten.
        kept = m.Variable(own.type, c.name("kept"))
        body += (
            m.Assign(kept, m.at(tile, ix.index_below(c, size))),
            barrier,
            effects.update(c, own),
            barrier,
        )
        body += (effects.observe(c, kept), effects.observe(c, m.at(tile, ix.index_below(c, size))))
    return body + closing(c, barrier)


def global_exchange(c: Context, filler: Filler) -> m.Block:
    """The same through the group's own part of a buffer."""
    lid, group, size = ix.linear_id(c, "local"), ix.linear_id(c, "group"), ix.group_size(c)
    buffer, barrier = (
        c.buffer(c.pick(*c.types).of_width(1), (group.high + 1) * size, "global"),
        m.Barrier(True),
    )

    def element(index: m.Expr) -> m.Expr:
        return m.at(buffer, m.op("+", m.op("*", group.expr, size), m.cast(index, group.expr.number)))

    write, read = effects.update(c, element(lid.expr)), effects.observe(c, element(ix.index_below(c, size)))
    return (write, barrier, *filler(c), read, *closing(c, barrier))


def broadcast(c: Context, filler: Filler) -> m.Block:
    """One work-item's value becomes a uniform one."""
    lid, barrier = ix.linear_id(c, "local"), m.Barrier()
    tile = local_array(c, c.pick(*c.types), 1)
    cell = m.at(tile, m.Const(INT, 0))
    leader = m.op("==", lid.expr, c.pick(0, 0, c.between(0, lid.high)))
    write = m.If(leader, (m.Assign(cell, ex.value(c, cell.number, 1)),))
    read = effects.accumulate(c, c.pick(*c.scope.uniforms), cell)
    return (*opening(c, tile), write, barrier, read, *filler(c), *closing(c, barrier))


def tree(c: Context, filler: Filler) -> m.Block:
    """A reduction with a halving stride, or a scan with a doubling one."""
    lid, size, barrier = (
        m.cast(ix.linear_id(c, "local").expr, c.pick(INT, UINT)),
        ix.group_size(c),
        m.Barrier(),
    )
    tile, stride = local_array(c, tile_type(c), size), m.Variable(lid.type, c.name("stride"))
    own, count = m.at(tile, lid), c.known(lid.number, size)
    if c.chance(0.6):
        partner = m.op("+", lid, stride)
        active = m.op("<", lid, stride)
        if size & size - 1:
            active = m.op("&&", active, m.op("<", partner, count))
        body: m.Block = (m.If(active, (effects.accumulate(c, own, m.at(tile, partner)),)), barrier)
        start = m.Assign(stride, c.known(lid.number, (1 << (size - 1).bit_length()) // 2))
        loop = m.Loop("for", m.op(">", stride, 0), body, start, m.Assign(stride, m.op(">>", stride, 1)))
    else:
        kept, zero = m.Variable(own.type, c.name("kept")), m.Const(own.type, 0)
        earlier = m.Select(own.type, m.op(">=", lid, stride), m.at(tile, m.op("-", lid, stride)), zero)
        body = (m.Assign(kept, earlier), barrier, effects.accumulate(c, own, kept), barrier)
        start = m.Assign(stride, m.Const(lid.type, 1))
        loop = m.Loop("for", m.op("<", stride, count), body, start, m.Assign(stride, m.op("*", stride, 2)))
    fill = m.Assign(own, ex.value(c, own.number, 1))
    return (
        *opening(c, tile),
        fill,
        barrier,
        loop,
        *reading(c, View(tile, size, "local"), filler),
        *closing(c, barrier),
    )


def histogram(c: Context, filler: Filler) -> m.Block:
    """The group clears local cells together, updates them atomically and reads them."""
    length, barrier = c.pick(1, 3, 8), m.Barrier()
    cells = local_array(c, effects.atomic_type(c), length)
    update = effects.atomic_update(c, cells, length)
    if c.chance(0.5):
        update = m.If(ex.condition(c), (update,))
    reads = reading(c, View(cells, length, "local"), filler)
    return (clearing(c, cells), barrier, update, barrier, *reads, *closing(c, barrier))
