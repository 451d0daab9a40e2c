"""Statements with pointers that need care: arguments that share a buffer, and the ends of arrays."""

from . import accesses, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Context, View
from .datatypes import INT, ArrayOf, element_of, size_of

# A multiple of any device's alignment for sub-buffers.
SUB_BUFFER_BYTES = 512
MAX_WALK = 12


def windows(c: Context, whole: m.Object, length: int, *places: tuple[str, int]) -> list[m.Object]:
    """An argument in `whole` for each address space and origin."""
    type_ = ArrayOf(element_of(whole.type), length)
    return [
        m.Object(type_, c.name("part"), space, is_argument=True, window=m.Window(whole, origin))
        for space, origin in places
    ]


def two_buffers(c: Context) -> m.Block:
    """Stores between loads through another argument, which may move only if the buffers differ."""
    if c.in_helper:
        return ()
    owner, type_, count = ix.linear_id(c, "global"), c.pick(*c.types).of_width(1), c.pick(2, 3, 4, 4)
    length = (owner.high + 1) * count
    target, source = (
        c.buffer(type_, length, "global"),
        c.buffer(type_, length, c.pick("global", "const global")),
    )
    if c.has_aliases:
        target, source = windows(c, target, length, ("global", 0), (source.space, 0))
    first = m.op("*", owner.expr, count)

    def element(array: m.Object, which: m.Expr | int) -> m.Expr:
        return m.at(array, m.op("+", first, which))

    if c.is_flat or c.scope.loops or c.chance(0.5):
        shift = c.between(1, count - 1)
        loads = [element(source, (i + shift) % count) for i in range(count)]
        value = ex.leaf(c, type_, False)
        return tuple(
            m.Assign(element(target, i), ex.operation(c, load, value)) for i, load in enumerate(loads)
        )
    i, fixed = m.Variable(first.type, c.name("i")), c.between(0, count - 1)
    into, out_of = c.random.sample([i, m.Const(i.type, fixed)], 2)
    update = effects.accumulate(c, element(target, into), element(source, out_of))
    return (ix.counting(i, c.hidden(i.number, count), (update,)),)


def array_pair(c: Context) -> tuple[View, View]:
    """Two arrays of one type in one address space, which often lie side by side."""
    views = [v for v in c.scope.views if isinstance(v.base, m.Object) and v.space in ("private", "local")]
    if views and c.chance(0.5):
        first = c.pick(*views)
        return first, c.pick(*(v for v in views if accesses.pointer_type(v) == accesses.pointer_type(first)))
    type_, space = c.pick(*c.types), "const global"
    if c.chance(0.3):
        length = c.between(1, MAX_WALK)
        arrays = [c.buffer(type_, length, space) for _ in range(2)]
    else:
        length = SUB_BUFFER_BYTES // size_of(type_)
        arrays = windows(c, c.buffer(type_, 2 * length, space), length, (space, 0), (space, SUB_BUFFER_BYTES))
    return View(arrays[0], length, space), View(arrays[1], length, space)


def end_pointers(c: Context) -> m.Block:
    """Reads backwards from a pointer just past an array."""
    if c.in_helper or c.avoids("end-pointers"):
        return ()
    views = array_pair(c)
    type_, reach = accesses.pointer_type(views[0]), min(MAX_WALK, *(view.length for view in views))
    first, second = (m.AddressOf(type_, m.at(view.base, c.known(INT, view.length))) for view in views)
    pointer = m.Variable(type_, c.name("end"))
    if c.chance(0.25) and not c.scope.loops and not c.is_flat:
        last = m.at(pointer, m.Const(INT, -1))
        start = m.AddressOf(type_, m.at(views[0].base, c.known(INT, views[0].length - reach)))
        test, step = m.Operation(INT, "!=", (pointer, start)), m.Assign(pointer, m.AddressOf(type_, last))
        return (m.Loop("for", test, (effects.observe(c, last),), m.Assign(pointer, first), step),)
    body: m.Block = (m.Assign(pointer, m.Select(type_, ex.condition(c), first, second)),)
    if c.chance(0.7):
        table = m.Object(ArrayOf(type_, 2), c.name("ends"), "private")
        body = tuple(m.Assign(m.at(table, m.Const(INT, i)), end) for i, end in enumerate((first, second)))
        body += (m.Assign(pointer, m.at(table, ix.index_below(c, 2))),)
    back = m.op("-", m.Const(INT, -1), m.cast(ix.index_below(c, reach), INT))
    return (*body, effects.observe(c, m.at(pointer, back)))
