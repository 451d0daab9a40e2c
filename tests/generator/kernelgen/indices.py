"""Integer expressions of known range: ids, affine forms, conditions on them, and indices."""

from functools import reduce
from math import prod

from . import model as m
from .context import Bounded, Context
from .datatypes import CHAR, INT, LONG, SHORT, UCHAR, UINT, ULONG, USHORT, Number

# A larger offset is subtracted from the ids, so that they can serve as indices.
FAR_OFFSET = 1 << 30
MOST_LANES = 64


def fit(expr: m.Expr, low: int, high: int) -> Bounded:
    """The range of an exact result, or of the whole type if the result may wrap."""
    least, most = expr.number.limits
    return Bounded(expr, low, high) if least <= low and high <= most else Bounded(expr, least, most)


def convert(value: Bounded, type_: Number) -> Bounded:
    return fit(m.cast(value.expr, type_), value.low, value.high)


def exactly(c: Context, type_: Number, value: int) -> Bounded:
    """A literal or an argument, wrapped into the type."""
    least = type_.limits[0]
    value = (value - least) % (1 << type_.bits) + least
    return Bounded(c.known(type_, value), value, value)


def combine(name: str, a: Bounded, b: Bounded) -> Bounded:
    """A sum, difference or product in the type of `a`."""
    b = convert(b, a.expr.number)
    corners = [{"+": x + y, "-": x - y, "*": x * y}[name] for x in (a.low, a.high) for y in (b.low, b.high)]
    return fit(m.op(name, a.expr, b.expr), min(corners), max(corners))


def query(c: Context, name: str, dimension: int) -> Bounded:
    launch = c.launch
    size = (*launch.global_size, 1, 1)[dimension]
    local = (*(launch.local_size or ()), 1, 1, 1)[dimension]
    offset = (*(launch.offset or ()), 0, 0, 0)[dimension]
    groups, far = -(-size // local), offset if offset > FAR_OFFSET else 0
    offset -= far
    low, high = {
        "global_id": (offset, offset + size - 1),
        "local_id": (0, local - 1),
        "group_id": (0, groups - 1),
        "global_size": (size, size),
        "local_size": (size % local or local, local),
        "enqueued_local_size": (local, local),
        "num_groups": (groups, groups),
        "global_offset": (offset, offset),
    }[name]
    value: m.Expr = m.WorkItem(ULONG, name, dimension)
    if far and name in ("global_id", "global_offset"):
        value = m.op("-", value, c.known(ULONG, far))
    return Bounded(value, low, high)


def index_type(c: Context) -> Number:
    return c.pick(INT, INT, INT, UINT, UINT, ULONG, ULONG, LONG)


def linear_id(c: Context, kind: str) -> Bounded:
    """A variable that numbers the work-items of the launch ("global") or a group ("local"), or the groups."""
    if kind not in c.ids:
        type_, dimensions = index_type(c), list(range(len(c.launch.global_size)))
        if c.chance(0.8):
            dimensions.reverse()

        def along(dimension: int) -> Bounded:
            position = convert(query(c, f"{kind}_id", dimension), type_)
            if kind == "global" and c.launch.offset and c.chance(0.7):
                return combine("-", position, query(c, "global_offset", dimension))
            return position

        def extend(outer: Bounded, dimension: int) -> Bounded:
            size = query(c, "num_groups" if kind == "group" else f"{kind}_size", dimension)
            return combine("+", combine("*", outer, size), along(dimension))

        value = reduce(extend, dimensions[1:], along(dimensions[0]))
        if kind != "group" and c.plan.standard != "CL1.2" and c.chance(0.25):
            count = prod(c.launch.global_size) if kind == "global" else group_size(c)
            value = convert(Bounded(m.WorkItem(ULONG, f"{kind}_linear_id"), 0, count - 1), type_)
        variable = m.Variable(type_, {"global": "gid", "local": "lid", "group": "group"}[kind])
        c.prologue.append(m.Assign(variable, value.expr))
        c.ids[kind] = Bounded(variable, value.low, value.high)
    return c.ids[kind]


def group_size(c: Context) -> int:
    return prod(c.launch.local_size or ())


def own_group_size(c: Context, type_: Number) -> m.Expr:
    """Less than `group_size` in the last groups of a non-uniform launch."""
    if c.launch.is_uniform:
        return c.known(type_, group_size(c))
    sizes = (query(c, "local_size", d).expr for d in range(len(c.launch.global_size)))
    return m.cast(reduce(lambda a, b: m.op("*", a, b), sizes), type_)


def member_of_group(c: Context) -> m.Expr:
    """The linear local id of any work-item that exists."""
    if c.launch.is_uniform:
        return m.cast(index_below(c, group_size(c)), UINT)
    return m.op("%", m.cast(raw_index(c).expr, UINT), own_group_size(c, UINT))


def counting(i: m.Variable, limit: m.Expr, body: m.Block = ()) -> m.Loop:
    """`for (i = 0; i < limit; ++i)`."""
    return m.Loop(
        "for", m.op("<", i, limit), body, m.Assign(i, m.Const(i.type, 0)), m.Assign(i, m.op("+", i, 1))
    )


def sub_group_term(c: Context, type_: Number, *names: str) -> Bounded:
    """The range covers sub-groups of any size."""
    name = c.pick(*names)
    counts_lanes = name.endswith(("size", "local_id"))
    most = min(group_size(c), MOST_LANES) if counts_lanes else group_size(c)
    low, high = (0, most - 1) if name.endswith("id") else (1, most)
    return convert(Bounded(m.WorkItem(UINT, name), low, high), type_)


def any_dimension(c: Context) -> int:
    return c.pick(0, c.between(0, len(c.launch.global_size) - 1)) if c.chance(0.97) else 2


def integer_in(c: Context, variables: tuple[m.Variable, ...]) -> m.Expr | None:
    """One of the variables, or one of its components, that is an integer."""
    integers = [variable for variable in variables if not variable.number.is_float]
    if not integers:
        return None
    chosen = c.pick(*integers)
    width = chosen.number.width
    return chosen if width == 1 else m.Swizzle(chosen.number.of_width(1), chosen, (c.between(0, width - 1),))


def uniform_term(c: Context, type_: Number) -> Bounded:
    """A small value that a whole group shares."""
    if c.uses_sub_groups and c.chance(0.08):
        return sub_group_term(c, type_, "max_sub_group_size", "num_sub_groups", "enqueued_num_sub_groups")
    roll = c.random.random()
    if roll < 0.45 and c.scope.uniform_terms:
        return convert(c.pick(*c.scope.uniform_terms), type_)
    if roll < 0.55 and (integer := integer_in(c, c.scope.uniforms)):
        return Bounded(m.op("&", m.cast(integer, type_), 7), 0, 7)
    if roll < 0.7:
        names: tuple[str, ...] = ("group_id", "group_id", "num_groups", "local_size") if c.uses_groups else ()
        if c.uses_groups and c.plan.standard != "CL1.2":
            names += ("local_size", "enqueued_local_size")
        return convert(query(c, c.pick("global_size", "global_offset", *names), any_dimension(c)), type_)
    return exactly(c, type_, c.between(0, 9))


def lane_term(c: Context, type_: Number) -> Bounded:
    """An id, or a variable derived from one."""
    if c.uses_sub_groups and c.chance(0.2):
        return sub_group_term(
            c, type_, "sub_group_local_id", "sub_group_local_id", "sub_group_id", "sub_group_size"
        )
    kind = "local" if c.uses_groups and c.chance(0.5) else "global"
    if c.scope.lane_terms and c.chance(0.35):
        return convert(c.pick(*c.scope.lane_terms), type_)
    if c.in_helper or c.chance(0.5):
        return convert(query(c, f"{kind}_id", any_dimension(c)), type_)
    return convert(linear_id(c, kind), type_)


def data_term(c: Context) -> Bounded:
    """An integer that depends on the data, with the range of its type."""
    variable = integer_in(c, c.scope.variables)
    assert variable
    return Bounded(variable, *variable.number.limits)


def affine(c: Context) -> Bounded:
    """A linear function of the ids: consecutive, shifted, reversed or strided. It may be negative or wrap."""
    type_ = index_type(c)
    lane = lane_term(c, type_)
    match c.pick("plain", "plain", "plain", "shifted", "back", "reversed", "strided", "falling", "sum"):
        case "shifted":
            return combine("+", lane, uniform_term(c, type_))
        case "back":
            return combine("-", lane, exactly(c, type_, c.between(1, 9)))
        case "reversed":
            return combine("-", exactly(c, type_, c.pick(lane.high, c.between(lane.low, lane.high))), lane)
        case "strided":
            stride = exactly(c, type_, c.pick(0, 1, 1, 2, 2, 3, 4, 5, 8))
            return combine("+", combine("*", lane, stride), uniform_term(c, type_))
        case "falling":
            stride_size = c.between(1, 4)
            top = exactly(c, type_, stride_size * c.pick(lane.high, lane.high // 2))
            return combine("+", combine("*", lane, exactly(c, type_, -stride_size)), top)
        case "sum":
            return combine(c.pick("+", "+", "-"), lane, c.pick(lane_term, uniform_term)(c, type_))
    return lane


def wrapping(c: Context) -> Bounded:
    """An id plus a constant, in a type that overflows part of the way through the launch."""
    type_ = c.pick(UCHAR, UCHAR, CHAR, SHORT, USHORT, UINT, UINT, ULONG)
    lane = lane_term(c, type_)
    value = combine("+", lane, exactly(c, type_, type_.limits[1] - max(lane.low, 0) - c.between(0, 40)))
    if type_.is_signed:
        return combine("-", convert(value, INT), exactly(c, INT, type_.limits[0]))
    return value


def raw_index(c: Context, uniform: bool = False) -> Bounded:
    """An index of any shape, not yet confined to an array."""
    shape = c.pick("affine", "affine", "affine", "affine", "uniform", "data", "wrapping", "narrow", "divided")
    if uniform or shape == "uniform":
        return uniform_term(c, index_type(c))
    if shape == "data":
        return data_term(c)
    if shape == "wrapping":
        return wrapping(c)
    value = affine(c)
    if shape == "narrow":
        return convert(value, c.pick(SHORT, USHORT, UCHAR))
    if shape == "divided" and value.low >= 0:
        divisor = c.pick(2, 3, 4, 7, 16)
        return Bounded(m.op("/", value.expr, c.known(value.expr.number, divisor)), 0, value.high // divisor)
    return value


def confine(c: Context, value: Bounded, length: int) -> Bounded:
    """Brings an index into [0, length) by clamping or wrapping, if it may lie outside."""
    if value.low >= 0 and value.high < length:
        return value
    if value.expr.number.is_promoted:
        value = convert(value, INT)
    expr, type_ = value.expr, value.expr.number
    match (
        c.pick("clamp", "remainder", "mask") if value.high - value.low < 4096 else c.pick("remainder", "mask")
    ):
        case "clamp":
            expr = m.op("max", expr, 0) if value.low < 0 else expr
            expr = m.op("min", expr, c.known(type_, length - 1))
        case "remainder":
            expr = m.cast(expr, type_.unsigned) if value.low < 0 else expr
            expr = m.op("%", expr, c.known(expr.number, length))
        case _:
            expr = m.op("&", expr, c.known(type_, (1 << length.bit_length() - 1) - 1))
    return Bounded(expr, 0, length - 1)


def index_below(c: Context, length: int, uniform: bool = False) -> m.Expr:
    if c.chance(0.2):
        return m.Const(INT, c.between(0, length - 1))
    return confine(c, raw_index(c, uniform or c.chance(0.2)), length).expr


def in_range(c: Context, value: Bounded, length: int) -> m.Expr:
    """The condition that an index lies in [0, length)."""
    expr = m.cast(value.expr, INT) if value.expr.number.is_promoted else value.expr
    if value.low < 0 and c.chance(0.3):
        expr = m.cast(expr, expr.number.unsigned)
    below = m.op("<", expr, c.known(expr.number, length))
    return m.op("&&", m.op(">=", expr, 0), below) if value.low < 0 and expr.number.is_signed else below


def threshold(c: Context, value: Bounded) -> m.Expr:
    """A comparison that is likely to split the range of a value."""
    low, high = (value.low, value.high) if value.high - value.low < 1 << 16 else (0, 40)
    name = c.pick("<", "<", "<=", ">", ">=", ">=", "!=", "==")
    return m.op(name, value.expr, exactly(c, value.expr.number, c.between(low, high)).expr)


def uniform_condition(c: Context) -> m.Expr:
    value = uniform_term(c, index_type(c))
    if value.low == value.high or c.chance(0.2):
        return m.op(c.pick(*m.COMPARISONS), value.expr, c.hidden(value.expr.number, c.between(0, 9)))
    return threshold(c, value)


def lane_condition(c: Context) -> m.Expr:
    lane = lane_term(c, index_type(c))
    type_ = lane.expr.number
    match c.pick("bound", "bound", "affine", "affine", "difference", "first", "periodic", "pair", "wrapping"):
        case "affine":
            return threshold(c, affine(c))
        case "difference":
            limit = exactly(c, c.pick(INT, LONG), c.between(lane.low, lane.high))
            return m.op(c.pick(">=", ">=", ">", "<"), combine("-", limit, lane).expr, 0)
        case "first":
            return m.op(c.pick("==", "==", "!="), lane.expr, c.pick(lane.low, lane.low, lane.high))
        case "periodic":
            phase = m.op(c.pick("%", "&"), lane.expr, c.known(type_, c.pick(1, 2, 3, 5, 8)))
            return m.op(c.pick("==", "!="), phase, 0)
        case "pair":
            return m.op(c.pick(*m.COMPARISONS), lane.expr, c.pick(lane_term, uniform_term)(c, type_).expr)
        case "wrapping":
            return threshold(c, wrapping(c))
    return threshold(c, lane)


def never(c: Context) -> m.Expr:
    """A condition on the ids that no work-item passes."""
    lane = lane_term(c, index_type(c))
    type_ = lane.expr.number
    if c.chance(0.5):
        return m.op("<", lane.expr, c.hidden(type_, lane.low))
    return m.op(">", lane.expr, c.hidden(type_, lane.high))
