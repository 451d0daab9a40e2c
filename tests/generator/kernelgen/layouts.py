"""Accesses to parts of things: unaligned words, components of vectors and members of structs."""

from collections.abc import Callable

from . import accesses, cooperation, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Bounded, Context, View
from .cooperation import Filler
from .datatypes import CHAR, INT, SHORT, UCHAR, UINT, WIDTHS, ArrayOf, Number, Record, size_of

# How many work-items may share a vector. Each needs a branch of its own.
MAX_SHARES = 4


def own_word(c: Context, owner: Bounded, make: Callable[[int], m.Object]) -> tuple[m.Word, View]:
    """A word for each owner in a new array of bytes, whose length is given to `make`."""
    type_, how = accesses.word_kind(c)
    stride, shift = size_of(type_) + c.pick(0, 1, 1, 3), c.between(0, 3)
    length = owner.high * stride + shift + size_of(type_)
    array, index = make(length), m.op("+", m.op("*", owner.expr, c.known(owner.expr.number, stride)), shift)
    return m.Word(type_, array, index, array.space, how), View(array, length, array.space, word=(type_, how))


def store_word(c: Context) -> m.Block:
    if c.in_helper or c.avoids("unaligned"):
        return ()
    word, _ = own_word(c, ix.linear_id(c, "global"), lambda length: c.buffer(UCHAR, length, "global"))
    return (effects.update(c, word),)


def word_exchange(c: Context, filler: Filler) -> m.Block:
    if c.avoids("unaligned"):
        return ()
    word, view = own_word(
        c, ix.linear_id(c, "local"), lambda length: cooperation.local_array(c, UCHAR, length)
    )
    assert isinstance(view.base, m.Object)
    barrier = m.Barrier()
    body = (cooperation.clearing(c, view.base), barrier, effects.update(c, word), barrier)
    return body + cooperation.reading(c, view, filler) + cooperation.closing(c, barrier)


def vector_type(c: Context) -> Number:
    type_ = c.pick(*c.types)
    return type_ if type_.width > 1 else type_.of_width(c.pick(2, 2, 3, 4, 4, 8))


def shares_of(c: Context, width: int) -> list[tuple[int, ...]]:
    """Sets of components that have none in common."""
    size = c.pick(1, 1, *(n for n in WIDTHS if 2 * n <= width))
    every = list(range(width))
    order = c.pick(every, every, every[::2] + every[1::2], c.random.sample(every, width))
    return [tuple(order[i : i + size]) for i in range(0, width - size + 1, size)][:MAX_SHARES]


class Sharing:
    """Gives each of some owners its own components in an array of vectors."""

    def __init__(self, c: Context, type_: Number, owners: int) -> None:
        self.c, self.type = c, type_
        self.shares = shares_of(c, type_.width)
        self.is_dynamic = len(self.shares[0]) == 1 and c.chance(0.4)
        self.count = type_.width if self.is_dynamic else len(self.shares)
        self.length = -(-owners // self.count)
        self.are_neighbours = c.chance(0.7)

    def each(self, array: m.Object, owner: m.Expr, use: Callable[[m.Expr], m.Statement]) -> m.Block:
        divisor = self.c.known(owner.number, self.count if self.are_neighbours else self.length)
        quotient, remainder = m.op("/", owner, divisor), m.op("%", owner, divisor)
        element, share = (quotient, remainder) if self.are_neighbours else (remainder, quotient)
        vector = m.at(array, element)
        if self.is_dynamic:
            return (use(m.Component(self.type.of_width(1), vector, share)),)
        body: m.Block = ()
        for i, components in enumerate(self.shares):
            access = (use(m.Swizzle(self.type.of_width(len(components)), vector, components)),)
            body = (m.If(m.op("==", share, i), access, body),) if body else access
        return body


def read_or_write(c: Context, place: m.Expr) -> m.Statement:
    return effects.observe(c, place) if c.chance(0.2) else effects.update(c, place)


def store_components(c: Context) -> m.Block:
    if c.in_helper or c.avoids("components"):
        return ()
    owner = ix.linear_id(c, "global")
    sharing = Sharing(c, vector_type(c), owner.high + 1)
    array = c.buffer(sharing.type, sharing.length, "global")
    return sharing.each(array, owner.expr, lambda place: read_or_write(c, place))


def component_exchange(c: Context, filler: Filler) -> m.Block:
    owner, barrier = ix.linear_id(c, "local"), m.Barrier()
    sharing = Sharing(c, vector_type(c), owner.high + 1)
    if c.avoids("components") or sharing.length * size_of(sharing.type) > cooperation.MAX_TILE_BYTES:
        return ()
    tile = cooperation.local_array(c, sharing.type, sharing.length)
    if c.chance(0.6):
        body: m.Block = (cooperation.clearing(c, tile), barrier)
        body += (*sharing.each(tile, owner.expr, lambda place: read_or_write(c, place)), barrier)
        body += cooperation.reading(c, View(tile, sharing.length, "local"), filler)
    else:
        # Components that have no owner stay undefined.
        body = (
            *sharing.each(tile, owner.expr, lambda place: m.Assign(place, ex.value(c, place.number, 1))),
            barrier,
        )
        body += sharing.each(tile, ix.member_of_group(c), lambda place: effects.observe(c, place))
    return body + cooperation.closing(c, barrier)


def private_component(c: Context) -> m.Block:
    """Part of a vector that only this work-item has, chosen by a subscript or by swizzles."""
    views = [view for view in c.scope.views if view.writable]
    places = (
        *c.scope.variables,
        *c.scope.fields,
        *(m.at(v.base, ix.index_below(c, v.length)) for v in views),
    )
    vectors = [place for place in places if place.number.width > 1]
    if not vectors:
        return ()
    place = c.pick(*vectors)
    if c.chance(0.5):
        return (
            read_or_write(
                c, m.Component(place.number.of_width(1), place, ix.index_below(c, place.number.width))
            ),
        )
    for _ in range(c.between(1, 2)):
        if place.number.width > 1:
            components = c.pick(*shares_of(c, place.number.width))
            place = m.Swizzle(place.number.of_width(len(components)), place, components)
    return (read_or_write(c, place),)


def padded_record(c: Context) -> Record:
    fields = [c.pick(CHAR, UCHAR, SHORT), c.pick(INT, UINT), c.pick(*c.types).of_width(c.pick(1, 1, 2))]
    c.random.shuffle(fields)
    return Record(c.name("Struct"), tuple(fields), packed=c.packs())


def members(struct: m.Expr) -> list[m.Member]:
    assert isinstance(struct.type, Record)
    return [m.Member(type_, struct, field) for field, type_ in enumerate(struct.type.fields)]


def store_members(c: Context) -> m.Block:
    """The padding and the other members of a struct in a buffer must stay as they are."""
    if c.in_helper:
        return ()
    owner = ix.linear_id(c, "global")
    struct = m.at(c.buffer(padded_record(c), owner.high + 1, "global"), owner.expr)
    chosen = c.random.sample(members(struct), c.between(1, 3))
    return tuple(m.Assign(member, ex.without_nan(ex.value(c, member.number, 1))) for member in chosen)


def struct_exchange(c: Context, filler: Filler) -> m.Block:
    """Structs whose padding nobody writes are copied to, within and from local memory."""
    record, lid, barrier = padded_record(c), ix.linear_id(c, "local").expr, m.Barrier()
    if size_of(record) * ix.group_size(c) > cooperation.MAX_TILE_BYTES:
        return ()
    tile, second = (cooperation.local_array(c, record, ix.group_size(c)) for _ in range(2))
    own, kept = m.at(tile, lid), m.Object(record, c.name("s"), "private")
    first = c.pick(own, own, kept)
    body: m.Block = tuple(m.Assign(member, ex.value(c, member.number, 0)) for member in members(first))
    body += (barrier,) if first is own else (m.Assign(own, kept), barrier)
    if c.chance(0.3):
        body += (m.Assign(m.at(second, lid), m.at(tile, ix.member_of_group(c))), barrier)
        tile = second
    body += (m.Assign(kept, m.at(tile, ix.member_of_group(c))), *filler(c))
    return (
        *body,
        *(effects.observe(c, member) for member in members(kept)),
        *cooperation.closing(c, barrier),
    )


def byte_array(c: Context) -> View:
    """A private array for words at any offset, which has yet to be filled."""
    word = accesses.word_kind(c)
    length = size_of(word[0]) + c.pick(1, 3, 8, 13)
    array = m.Object(ArrayOf(UCHAR, length), c.name("bytes"), "private")
    return View(array, length, "private", writable=True, word=word)
