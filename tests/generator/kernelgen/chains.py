"""Long chains in which each value is used several times. A pass that walks one as a tree never ends."""

from dataclasses import replace

from . import accesses, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Context
from .datatypes import UINT, ULONG

# So that the evaluator's steps stay within their limit.
MAX_NODES = 900


def one_round(c: Context, x: m.Variable, y: m.Variable) -> m.Block:
    def key() -> int:
        return c.between(1, UINT.limits[1])

    def mixed(value: m.Expr) -> m.Expr:
        return m.op("^", m.op("+", m.op("<<", value, 4), key()), m.op("+", m.op(">>", value, 5), key()))

    match c.pick("square", "square", "cipher", "cipher", "shifts", "sums", "remainder", "choice"):
        case "square":
            return (m.Assign(x, m.op("+", m.op("*", x, x), key())),)
        case "cipher":
            return tuple(m.Assign(a, m.op("+", a, mixed(b))) for a, b in ((x, y), (y, x)))
        case "shifts":
            return tuple(m.Assign(x, m.op("^", x, m.op(name, x, n))) for name, n in (("<<", 13), (">>", 7)))
        case "sums":
            return (
                m.Assign(x, m.op("+", x, y)),
                m.Assign(y, m.op(c.pick("+", "^"), m.op("rotate", y, 9), x)),
            )
        case "remainder":
            return (
                m.Assign(
                    x,
                    m.op(
                        "%", m.op("+", m.op("*", x, x if c.chance(0.5) else 75), y), c.known(x.number, 65521)
                    ),
                ),
            )
    odd = m.op("!=", m.op("&", x, 1), 0)
    return (m.Assign(x, m.Select(x.type, odd, m.op("+", m.op("*", x, 3), y), m.op(">>", x, 1))),)


def start(c: Context, variable: m.Variable) -> m.Assign:
    term = c.pick(ix.lane_term, ix.lane_term, ix.uniform_term)(c, variable.number).expr
    if c.uses_sub_groups and c.chance(0.6):
        term = m.op(
            "+", m.cast(m.WorkItem(UINT, "sub_group_id"), variable.number), c.hidden(variable.number, 7)
        )
    return m.Assign(variable, term if c.chance(0.85) else ex.leaf(c, variable.number, False))


def chain(c: Context) -> m.Block:
    """Its result makes an address or a condition, and may be used on both sides of a barrier."""
    if c.avoids("chains") or c.has_chain or c.scope.loops or c.in_helper:
        return ()
    c.has_chain = True
    type_ = c.pick(UINT, UINT, UINT, ULONG)
    x, y, i = (m.Variable(type_, c.name(prefix)) for prefix in ("hash", "hash", "i"))
    step = one_round(c, x, y)
    rounds = min(c.pick(16, 32, 48), MAX_NODES // len(m.walk(step)))
    unrolled = replace(ix.counting(i, m.Const(type_, rounds), step), unrolled=True)
    body = (start(c, x), start(c, y), *(step * rounds if c.chance(0.3) else (unrolled,)))

    def use(value: m.Expr) -> m.Statement:
        if c.chance(0.25):
            return m.If(m.op("!=", m.op("&", value, 16), 0), (effects.observe(c, value),))
        element, length = c.pick(*c.types, UINT.of_width(4)), c.pick(16, 16, 37)
        return effects.observe(c, accesses.input_element(c, element, length, m.op("%", value, length)))

    if c.uses_barriers and c.scope.converged:
        return (*body, use(x), m.Barrier(), effects.observe(c, y), use(x))
    return (*body, use(x))
