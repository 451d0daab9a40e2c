"""Statements that change variables and memory."""

from math import prod

from . import accesses
from . import expressions as ex
from . import indices as ix
from . import model as m
from .arithmetic import COMBINERS
from .context import Context
from .datatypes import INT, LONG, UCHAR, UINT, ULONG, WIDTHS, Number, Pointer
from .spellings import UPDATES


def update(c: Context, place: m.Expr, uniform: bool = False) -> m.Assign:
    """An assignment that usually depends on the old value, so that earlier mistakes stay visible."""
    if c.chance(0.2):
        return m.Assign(place, ex.value(c, place.number, 2, uniform))
    return accumulate(c, place, ex.value(c, place.number, c.pick(0, 1, 1, 2), uniform))


def accumulate(c: Context, place: m.Expr, value: m.Expr) -> m.Assign:
    value = ex.coerce(c, value, place.number)
    if place.number.is_float:
        return m.Assign(place, m.op(c.pick("+", "-"), place, value))
    if c.chance(0.3):
        return m.Assign(place, m.op("^", m.modular("*", place, m.Const(place.type, 5)), value))
    return m.Assign(place, m.modular(c.pick("+", "-"), place, value))


def observe(c: Context, value: m.Expr) -> m.Assign:
    """Makes a value count towards the result."""
    return accumulate(c, c.pick(*c.scope.variables), value)


def assign_variable(c: Context) -> m.Block:
    place: m.Expr = c.pick(*c.scope.variables)
    width = place.number.width
    if width > 1 and c.chance(0.35):
        count = c.pick(1, *(w for w in WIDTHS if w <= width))
        place = m.Swizzle(place.number.of_width(count), place, tuple(c.random.sample(range(width), count)))
    return (update(c, place),)


def assign_uniform(c: Context) -> m.Block:
    if not c.scope.converged or not c.scope.uniforms:
        return ()
    return (update(c, c.pick(*c.scope.uniforms), uniform=True),)


def assign_private(c: Context) -> m.Block:
    views = [view for view in c.scope.views if view.writable]
    if c.scope.fields and (not views or c.chance(0.3)):
        return (update(c, c.pick(*c.scope.fields)),)
    if not views:
        return ()
    view = c.pick(*views)
    assignment = update(c, accesses.view_element(c, view))
    return (assignment if view.addressable else m.Assign(assignment.place, ex.without_nan(assignment.value)),)


def assign_pointer(c: Context) -> m.Block:
    pointers = [view.base for view in c.scope.views if isinstance(view.base, m.Variable)]
    if not pointers:
        return ()
    pointer = c.pick(*pointers)
    assert isinstance(pointer.type, Pointer)
    if pointer.type.space != "private" and not c.in_helper and c.chance(0.5):
        step = ix.confine(c, ix.raw_index(c, c.chance(0.7)), 3).expr
        return (m.Assign(pointer, m.AddressOf(pointer.type, m.at(pointer, step))),)
    first, second = (accesses.pointer_into(c, c.pick(*accesses.pointees(c, pointer.type))) for _ in range(2))
    return (
        m.Assign(pointer, m.Select(pointer.type, ex.condition(c), first, second) if c.chance(0.4) else first),
    )


def copy_struct(c: Context) -> m.Block:
    structs = [field.base for field in c.scope.fields if isinstance(field, m.Member)]
    if not structs:
        return ()
    target = c.pick(*structs)
    twins = [other for other in structs if other.type == target.type and other != target]
    if twins and c.chance(0.6):
        return (m.Assign(target, c.pick(*twins)),)
    return (m.Assign(target, m.at(c.buffer(target.type, 40, "const global"), ix.index_below(c, 40))),)


def store_global(c: Context) -> m.Block:
    if c.in_helper:
        return ()
    reuse = c.outputs and c.chance(0.4)
    output = c.pick(*c.outputs) if reuse else accesses.new_output(c, c.pick(*c.types))
    if c.chance(0.06):
        stray = m.at(output.buffer, c.hidden(INT, 0))
        return (m.If(ix.never(c), (m.Assign(stray, ex.value(c, stray.number, 0, c.chance(0.5))),)),)
    return (accesses.store(output, ex.value(c, output.type, 1, c.chance(0.1))),)


def atomic_type(c: Context) -> Number:
    return c.pick(INT, UINT) if c.chance(0.8) else c.pick(LONG, ULONG)


def atomic_update(c: Context, cells: m.Object, length: int) -> m.Statement:
    """One array gets one kind of update, so that the order of work-items does not matter."""
    place = m.at(cells, ix.index_below(c, length, c.chance(0.4)))
    operand = m.Const(place.type, 1) if c.chance(0.2) else ex.value(c, place.number, 1, c.chance(0.2))
    form = "call" if c.chance(0.5) else c.spelling(*UPDATES)
    names = (name for name in COMBINERS if name != "mul" or form not in ("call", "c11 fetch"))
    return m.Atomic(c.pick("add", "add", *names), place, operand, form)


def atomic_global(c: Context) -> m.Block:
    if c.in_helper:
        return ()
    if c.chance(0.25):
        counter = c.buffer(UINT, 1, "global", zeroed=True)
        capacity = prod(c.launch.global_size) * 8**c.scope.loops
        return (m.Ticket(counter, c.buffer(UCHAR, capacity, "global", zeroed=True)),)
    length = c.pick(1, 4, 19)
    cells = c.buffer(atomic_type(c), length, "global")
    return (atomic_update(c, cells, length),)


def guarded_load(c: Context) -> m.Block:
    """Neighbouring elements, which a vectoriser may read with one wide access, under a bounds check."""
    if c.in_helper:
        return ()
    type_, stride = c.pick(*c.types).of_width(1), c.pick(1, 2, 3, 4)
    index = ix.affine(c)
    length = c.between(1, max(1, min(index.high + 1, 300)))
    buffer = accesses.input_buffer(c, type_, length * stride)
    offsets = c.random.sample(range(stride), c.between(1, stride))
    loads = (m.at(buffer, m.op("+", m.op("*", index.expr, stride), offset)) for offset in offsets)
    return (m.If(ix.in_range(c, index, length), tuple(observe(c, load) for load in loads)),)
