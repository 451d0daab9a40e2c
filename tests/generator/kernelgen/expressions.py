"""Expressions over the data, of any type, whose results are exactly specified."""

from . import accesses
from . import indices as ix
from . import model as m
from .context import Context
from .datatypes import INT, UINT, WIDTHS, Number, size_of


def reshape(c: Context, source: m.Expr, width: int) -> m.Expr:
    """Swizzles or repeats a value into another width."""
    have, type_ = source.number.width, source.number.of_width(width)
    if have == width:
        return source
    if have == 1:
        return m.Compose(
            type_, (source, *(c.pick(source, literal(c, source.number)) for _ in range(width - 1)))
        )
    return m.Swizzle(type_, source, tuple(c.between(0, have - 1) for _ in range(width)))


def coerce(c: Context, source: m.Expr, type_: Number) -> m.Expr:
    """Turns any number into one of the given type."""
    if source.number.width == 1 < type_.width:
        return reshape(c, coerce(c, source, type_.of_width(1)), type_.width)
    source = reshape(c, source, type_.width)
    if source.type == type_ or type_.is_float:
        return m.cast(source, type_)
    if source.number.is_float and type_.width == 1 and c.chance(0.4):
        fits = m.op("&&", m.op(">", source, -100 if type_.is_signed else 0), m.op("<", source, 100))
        return m.Select(type_, fits, m.cast(source, type_), literal(c, type_))
    return m.Convert(type_, source, "saturate" if source.number.is_float or c.chance(0.1) else "value")


def literal(c: Context, type_: Number) -> m.Expr:
    return m.Const(type_, c.constant(type_))


def without_nan(source: m.Expr) -> m.Expr:
    """Replaces NaNs, whose bits are unspecified."""
    if not source.number.is_float:
        return source
    return m.Select(source.type, m.op("==", source, source), source, m.Const(source.type, 1))


def stored(c: Context, type_: Number) -> m.Expr | None:
    """Something that the program has written to memory, if there is any."""
    scope = c.scope
    outputs = [] if c.in_helper else [output for output in c.outputs if not output.guard]
    if outputs and c.chance(0.15):
        return coerce(c, accesses.output_element(c.pick(*outputs)), type_)
    if scope.fields and c.chance(0.3):
        return coerce(c, c.pick(*scope.fields), type_)
    if scope.views:
        return coerce(c, accesses.view_element(c, c.pick(scope.views[-1], c.pick(*scope.views))), type_)
    return None


def leaf(c: Context, type_: Number, uniform: bool) -> m.Expr:
    roll = c.random.random()
    if roll < 0.1:
        return literal(c, type_)
    if roll < 0.2 and not c.in_helper:
        return accesses.global_load(c, type_, uniform)
    if roll < 0.3:
        term = ix.uniform_term(c, ix.index_type(c)) if uniform or c.chance(0.4) else ix.affine(c)
        return coerce(c, term.expr, type_)
    if roll < 0.5 and not uniform and (found := stored(c, type_)):
        return found
    variables = c.scope.uniforms if uniform or c.chance(0.12) else c.scope.variables
    if not variables:
        scalar = type_.of_width(1) if type_.scalar != "half" else INT
        return coerce(c, c.hidden(scalar, c.constant(scalar)), type_)
    alike = [variable for variable in variables if variable.type == type_]
    return coerce(c, c.pick(*(alike if alike and c.chance(0.7) else variables)), type_)


def division(c: Context, a: m.Expr, b: m.Expr, uniform: bool) -> m.Expr:
    type_, name = a.number, c.pick("/", "%")
    roll = c.random.random()
    if roll < 0.35:
        most = type_.limits[1]
        divisor = c.pick(1, 2, 3, 7, 10, 64, most, c.between(1, most), *((-2, -7) if type_.is_signed else ()))
        return m.op(name, a, c.known(type_, divisor) if type_.width == 1 else divisor)
    if roll < 0.45 and type_.width == 1 and not uniform and not c.in_helper:
        trap = m.op(name, c.hidden(type_, type_.limits[0]), c.hidden(type_, -type_.is_signed * c.pick(0, 1)))
        return m.Select(type_, ix.never(c), trap, a)
    if roll < 0.75 and type_.width == 1:
        safe = m.op("<", b, -1) if type_.is_signed and c.chance(0.4) else m.op(">", b, 0)
        return m.Select(type_, safe, m.op(name, a, b), literal(c, type_))
    return m.op(name, a, m.op("|", m.op("&", b, -2), 2) if type_.is_signed else m.op("|", b, 1))


def integer_operation(c: Context, a: m.Expr, b: m.Expr, uniform: bool) -> m.Expr:
    type_ = a.number
    match c.pick("modular", "modular", "modular", "bitwise", "bitwise", "shift", "division", "function"):
        case "modular":
            return m.modular(c.pick("+", "+", "-", "*"), a, b)
        case "bitwise":
            return m.op(c.pick("^", "^", "&", "|"), m.op("~", a) if c.chance(0.15) else a, b)
        case "shift":
            count = c.pick(b, m.Const(type_, c.between(1, type_.bits - 1)))
            count = m.op("&", count, 7) if type_.is_promoted else count
            return m.op(">>", a, count) if c.chance(0.5) else m.modular(c.pick("<<", "rotate"), a, count)
        case "division":
            return division(c, a, b, uniform)
    if type_.width not in (1, 3) and not type_.is_signed and c.chance(0.3):
        return m.op("shuffle", a, b)
    if c.chance(0.2):
        return m.op("^", m.op(c.pick("popcount", "clz"), a), b)
    return m.op(c.pick("min", "max", *(("mul_hi", "add_sat", "sub_sat") if type_.bits < 64 else ())), a, b)


def float_operation(c: Context, a: m.Expr, b: m.Expr) -> m.Expr:
    if c.chance(0.25):
        name = c.pick("-", "fabs", "sqrt", "floor", "ceil", "trunc", "rint")
        a = m.op(name, m.op("fabs", a) if name == "sqrt" else a)
    return m.op(c.pick("+", "+", "-", "-", "*", "*", "/"), a, b)


def operation(c: Context, a: m.Expr, b: m.Expr, uniform: bool = False) -> m.Expr:
    return float_operation(c, a, b) if a.number.is_float else integer_operation(c, a, b, uniform)


def reinterpretation(c: Context, type_: Number, depth: int, uniform: bool) -> m.Expr:
    """as_type, from a type of the same size. A 3-vector's padding is never exposed."""
    widths = (3,) if type_.width == 3 else (1, 2, 4, 8, 16)
    scalars = (type_.unsigned, *c.types)
    sources = [s.of_width(w) for s in scalars for w in widths if size_of(s.of_width(w)) == size_of(type_)]
    return m.Convert(type_, without_nan(value(c, c.pick(*sources), depth, uniform)), "bits")


def composition(c: Context, type_: Number, uniform: bool) -> m.Expr:
    parts, missing = [], type_.width
    while missing:
        width = c.pick(*[w for w in (1, *WIDTHS) if w <= missing and w < type_.width][-3:])
        parts.append(leaf(c, type_.of_width(width), uniform))
        missing -= width
    return m.Compose(type_, tuple(parts))


def value(c: Context, type_: Number, depth: int = 2, uniform: bool = False) -> m.Expr:
    """An expression; if `uniform`, one that is the same throughout a group."""
    if depth <= 0 or c.chance(0.2):
        return leaf(c, type_, uniform)
    depth -= 1
    roll = c.random.random()
    if roll < 0.12:
        return coerce(c, value(c, c.pick(*c.types), depth, uniform), type_)
    if roll < 0.17:
        return reinterpretation(c, type_, depth, uniform)
    if roll < 0.27 and type_.width > 1:
        return composition(c, type_, uniform)
    if roll < 0.21 and type_.width == 1:
        return m.cast(condition(c, uniform, 0), type_)
    a, b = value(c, type_, depth, uniform), value(c, type_, depth - 1, uniform)
    if roll < 0.36:
        by_component = type_.width > 1 and c.chance(0.6)
        return m.Select(
            type_, comparison(c, type_, uniform) if by_component else condition(c, uniform, 0), a, b
        )
    return operation(c, a, b, uniform)


def comparison(c: Context, type_: Number, uniform: bool) -> m.Expr:
    return m.op(c.pick("<", ">", *m.COMPARISONS), leaf(c, type_, uniform), leaf(c, type_, uniform))


def data_condition(c: Context, uniform: bool) -> m.Expr:
    if c.chance(0.4):
        bits = m.op("&", leaf(c, UINT, uniform), c.pick(1, 2, 3, 6, 15))
        return m.op(c.pick("==", "!="), bits, 0)
    test = comparison(c, c.pick(*c.types), uniform)
    return test if test.number.width == 1 else m.Operation(INT, c.pick("any", "all"), (test,))


def condition(c: Context, uniform: bool = False, depth: int = 2) -> m.Expr:
    """A uniform condition, or else any mixture of uniform, id-dependent and data-dependent ones."""
    if depth and c.chance(0.25):
        first, second = (condition(c, uniform or c.chance(0.25), depth - 1) for _ in range(2))
        both = m.op(c.pick("&&", "||"), first, second)
        return m.op("!", both) if c.chance(0.2) else both
    if c.chance(0.3 if uniform else 0.5):
        return data_condition(c, uniform)
    return ix.uniform_condition(c) if uniform else ix.lane_condition(c)
