"""Reads and writes of memory that stay in bounds and cannot race."""

from collections.abc import Callable
from math import gcd

from . import indices as ix
from . import model as m
from .context import Bounded, Context, Output, View
from .datatypes import INT, UCHAR, UINT, ULONG, USHORT, Number, Pointer, Record, element_of, size_of

MAX_INPUT_LENGTH = 4096
MAX_CONSTANT_BUFFERS = 3
MAX_CONSTANT_BYTES = 8192
# How many elements follow the one that a pointer variable points to, itself included.
POINTER_REACH = 3


def input_buffer(c: Context, element: Number | Record, length: int) -> m.Object:
    """A new buffer. Each serves one access, so that the guard page is next to that access's last element."""
    has_room = sum(item.space == "constant" for item in c.objects) < MAX_CONSTANT_BUFFERS
    is_constant = has_room and length * size_of(element) <= MAX_CONSTANT_BYTES and c.chance(0.12)
    return c.buffer(element, length, "constant" if is_constant else "const global")


def word_kind(c: Context, type_: Number | None = None) -> tuple[Number, str]:
    """The `type` and `how` of a Word."""
    type_ = type_ or c.pick(USHORT, UINT, UINT, INT, ULONG, UINT.of_width(c.pick(2, 4)))
    return type_, "cast" if c.wants("casts", 0.5) else c.pick("packed", "packed", "unaligned")


def input_element(c: Context, type_: Number, length: int, index: m.Expr) -> m.Expr:
    """An element of a new array: of values, of scalars read with vloadN, of structs, or of bytes."""
    if type_.bits > 8 and type_.width != 3 and c.wants("unaligned", 0.04):
        array = input_buffer(c, UCHAR, length - 1 + size_of(type_))
        return m.Word(type_, array, index, array.space, word_kind(c, type_)[1])
    if type_.width > 1 and c.chance(0.5):
        return m.Packed(type_, input_buffer(c, type_.of_width(1), length * type_.width), index)
    if c.chance(0.1):
        fields = [type_, *(c.pick(*c.types).of_width(c.pick(1, 1, 2)) for _ in range(c.between(1, 2)))]
        c.random.shuffle(fields)
        records = input_buffer(c, Record(c.name("Struct"), tuple(fields), packed=c.packs()), length)
        return m.Member(type_, m.at(records, index), fields.index(type_))
    return m.at(input_buffer(c, type_, length), index)


def global_load(c: Context, type_: Number, uniform: bool = False) -> m.Expr:
    fallback = m.Const(type_, c.constant(type_))
    if not uniform and c.chance(0.05):
        outside = c.hidden(INT, -1 if c.guard_before else 1)
        return m.Select(type_, ix.never(c), input_element(c, type_, 1, outside), fallback)
    if not uniform and c.chance(0.08):
        lane, back = ix.lane_term(c, ix.index_type(c)), c.between(1, 9)
        element = input_element(c, type_, lane.high + 1, m.op("-", lane.expr, back))
        return m.Select(type_, m.op(">=", lane.expr, back), element, fallback)
    index = ix.raw_index(c, uniform)
    if index.low >= 0 and index.high < MAX_INPUT_LENGTH and c.chance(0.75):
        return input_element(c, type_, index.high + 1, index.expr)
    length = c.between(1, max(1, min(index.high, 200)))
    if c.chance(0.5):
        element = input_element(c, type_, length, index.expr)
        return m.Select(type_, ix.in_range(c, index, length), element, fallback)
    return input_element(c, type_, length, ix.confine(c, index, length).expr)


def view_element(c: Context, view: View, uniform: bool = False) -> m.Expr:
    if view.word and c.chance(0.75):
        type_, how = view.word
        return m.Word(
            type_, view.base, ix.index_below(c, view.length - size_of(type_) + 1, uniform), view.space, how
        )
    element = element_of(view.base.type)
    assert isinstance(element, Number)
    widths = [type_.width for type_ in c.types if 1 < type_.width <= view.length]
    if widths and element.width == 1 and view.addressable and c.chance(0.2):
        width = c.pick(*widths)
        return m.Packed(element.of_width(width), view.base, ix.index_below(c, view.length // width, uniform))
    return m.at(view.base, ix.index_below(c, view.length, uniform))


def pointer_type(view: View) -> Pointer:
    return Pointer(element_of(view.base.type), view.space)


def pointer_into(c: Context, view: View) -> m.Expr:
    index = ix.index_below(c, view.length - POINTER_REACH + 1)
    return m.AddressOf(pointer_type(view), m.at(view.base, index))


def pointees(c: Context, like: Pointer | None = None) -> list[View]:
    """The views that a pointer variable, of a given type or of any, may point into."""
    views = [v for v in c.scope.views if v.addressable and v.length >= POINTER_REACH]
    views = [v for v in views if v.space in ("private", "const global")]
    return [v for v in views if like in (None, pointer_type(v))]


def permutation(c: Context, owner: Bounded) -> Bounded:
    """Maps distinct owners to distinct places."""
    type_, count = owner.expr.number, owner.high + 1
    match c.pick("same", "same", "same", "same", "reversed", "rotated", "scattered", "swapped", "narrow"):
        case "reversed":
            return ix.combine("-", ix.exactly(c, type_, owner.high), owner)
        case "rotated":
            moved = m.op("+", owner.expr, c.known(type_, c.between(1, count)))
            return Bounded(m.op("%", moved, c.known(type_, count)), 0, owner.high)
        case "scattered":
            factor = next(k for k in range(c.between(3, 20), 99) if gcd(k, count) == 1)
            return Bounded(m.op("%", m.op("*", owner.expr, factor), c.known(type_, count)), 0, owner.high)
        case "swapped":
            return Bounded(m.op("^", owner.expr, c.between(1, 7)), 0, owner.high | 7)
        case "narrow" if count <= 256:
            byte = ix.convert(owner, Number("uchar"))
            return ix.convert(ix.combine("+", byte, ix.exactly(c, Number("uchar"), c.between(200, 255))), INT)
    return owner


def slots(c: Context, place: Bounded) -> tuple[Callable[[], m.Expr], int]:
    """Gives each place a few elements, side by side or a row apart; also returns their total."""
    type_, count = place.expr.number, c.pick(1, 1, 1, 2, 3, 4)
    if count == 1 and c.chance(0.8):
        return lambda: place.expr, place.high + 1
    in_rows = c.chance(0.3)
    stride = c.known(type_, place.high + 1 if in_rows else count)

    def slot() -> m.Expr:
        which = m.cast(ix.index_below(c, count), type_)
        major, minor = (which, place.expr) if in_rows else (place.expr, which)
        return m.op("+", m.op("*", major, stride), minor)

    return slot, (place.high + 1) * count


def new_output(c: Context, type_: Number, everyone: bool = False) -> Output:
    guard: m.Expr | None = None
    slot: Callable[[], m.Expr]
    owner = ix.linear_id(c, "global")
    roll = 1 if everyone else c.random.random()
    if roll < 0.15 and c.uses_groups:
        local = ix.linear_id(c, "local")
        guard, owner = m.op("==", local.expr, c.pick(0, 0, local.high)), ix.linear_id(c, "group")
    elif roll < 0.2:
        guard, owner = m.op("==", owner.expr, c.between(owner.low, owner.high)), ix.exactly(c, INT, 0)
    elif roll < 0.35:
        back = c.between(0, min(9, owner.high))
        guard = m.op(">=", owner.expr, c.known(owner.expr.number, back))
        owner = Bounded(m.op("-", owner.expr, back), 0, owner.high - back)
    if c.is_flat and c.chance(0.7):
        # Only consecutive stores can stream.
        slot, length = lambda: owner.expr, owner.high + 1
    else:
        slot, length = slots(c, permutation(c, owner))
    # Storing a 3-vector through its own pointer type may also write the padding.
    packed = type_.width == 3 or (type_.width > 1 and c.chance(0.5))
    element = type_.of_width(1) if packed else type_
    buffer = c.buffer(element, length * (type_.width if packed else 1), "global")
    c.outputs.append(Output(buffer, type_, slot, guard))
    return c.outputs[-1]


def output_element(output: Output) -> m.Expr:
    if element_of(output.buffer.type) == output.type:
        return m.at(output.buffer, output.slot())
    return m.Packed(output.type, output.buffer, output.slot())


def store(output: Output, value: m.Expr) -> m.Statement:
    assignment = m.Assign(output_element(output), value)
    return m.If(output.guard, (assignment,)) if output.guard else assignment
