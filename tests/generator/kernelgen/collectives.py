"""Statements that call the functions of sub-groups and of work-groups."""

from dataclasses import replace

from . import effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Context
from .cooperation import Filler, local_array, tile_type
from .datatypes import INT, UINT, ULONG, Number
from .team_functions import BALLOT_COUNTS, BALLOTS, RELATIVE, VOTES

LANE, LANES, MOST_LANES, SUB_GROUP = (
    m.WorkItem(UINT, name)
    for name in ("sub_group_local_id", "sub_group_size", "max_sub_group_size", "sub_group_id")
)
BARRIER = m.Barrier(scope="sub_group")
FOLDS = ("reduce", "reduce", "scan_inclusive", "scan_exclusive")


def call(c: Context, scope: str, name: str, type_: Number, *operands: m.Expr) -> m.Collective:
    return m.Collective(m.Variable(type_, c.name("r")), scope, name, operands)


def observed(c: Context, node: m.Collective) -> m.Block:
    # Only the first two words of a ballot can be other than zero.
    is_ballot = node.name in BALLOTS
    words = (
        (m.Swizzle(UINT, node.result, (i,)) for i in (0, c.pick(1, 1, 2, 3))) if is_ballot else (node.result,)
    )
    return (node, *(effects.observe(c, value) for value in words))


def scalar_type(c: Context, scope: str) -> Number:
    type_ = c.pick(*c.types, INT, UINT).of_width(1)
    return INT if type_.is_promoted and scope == "work_group" else type_


def fold(c: Context, scope: str) -> m.Collective:
    """A reduction or a scan. Where the order could matter, the values are small integers."""
    type_, operation = scalar_type(c, scope), c.pick("add", "add", "min", "max")
    if type_.is_promoted and operation == "add":
        type_ = type_.unsigned
    if type_.is_float or (type_.is_signed and operation == "add"):
        value = m.cast(m.op("-", m.op("&", ex.value(c, INT, 1), 7), 3), type_)
    else:
        value = ex.value(c, type_, 1, c.chance(0.1))
    return call(c, scope, f"{c.pick(*FOLDS)}_{operation}", type_, value)


def below(c: Context, limit: m.Expr, uniform: bool) -> m.Expr:
    if c.chance(0.3):
        return c.pick(m.Const(limit.type, 0), m.op("-", limit, 1))
    return m.op("%", m.cast(ix.raw_index(c, uniform).expr, limit.number), limit)


def of_work_group(c: Context) -> m.Block:
    if not c.uses_collectives or not c.scope.converged:
        return ()
    scope, type_ = "work_group", scalar_type(c, "work_group")
    match c.pick("fold", "fold", "fold", "vote", "broadcast"):
        case "fold":
            node = fold(c, scope)
        case "vote":
            node = call(c, scope, c.pick("all", "any"), INT, ex.condition(c))
        case _:
            sizes = (m.WorkItem(ULONG, "local_size", d) for d in range(len(c.launch.global_size)))
            node = call(
                c, scope, "broadcast", type_, ex.value(c, type_, 1), *(below(c, n, True) for n in sizes)
            )
    if c.scope.uniforms and "scan" not in node.name and c.chance(0.5):
        return (node, effects.accumulate(c, c.pick(*c.scope.uniforms), node.result))
    return observed(c, node)


def vote(c: Context) -> m.Block:
    """A function that any part of a sub-group may call."""
    scope, type_, predicate = "sub_group", scalar_type(c, "sub_group"), ex.condition(c, c.chance(0.15), 1)
    match name := c.pick(
        *VOTES, *BALLOT_COUNTS, "ballot", c.pick(*BALLOTS), "inverse_ballot", "broadcast_first", "search"
    ):
        case "elect":
            return observed(c, call(c, scope, name, INT))
        case "non_uniform_all_equal":
            return observed(c, call(c, scope, name, INT, m.op("&", ex.value(c, UINT, 0, c.chance(0.4)), 8)))
        case "broadcast_first":
            return observed(c, call(c, scope, name, type_, ex.value(c, type_, 1)))
        case "search":
            found = call(c, scope, c.pick("ballot_find_lsb", "ballot_find_msb"), UINT, m.Const(INT, 1))
            if c.chance(0.3):
                return (
                    found,
                    *observed(c, call(c, scope, "ballot_bit_extract", INT, predicate, found.result)),
                )
            name = c.pick("non_uniform_broadcast", "shuffle")
            return (found, *observed(c, call(c, scope, name, type_, ex.value(c, type_, 1), found.result)))
    result = UINT.of_width(4) if name in BALLOTS else UINT if name in BALLOT_COUNTS else INT
    return observed(c, call(c, scope, name, result, predicate))


def rejoin(c: Context) -> m.Block:
    """A GPU need not bring a sub-group together again for a function that sees only its active part."""
    return (BARRIER,) if c.avoids("implicit-rejoining") or c.chance(0.1) else ()


def divergent_vote(c: Context) -> m.Block:
    """One branch splits the sub-group. With more, the active work-items would be the compiler's choice."""
    flag = m.Variable(INT, c.name("flag"))
    split = m.If(flag, vote(c), vote(c) if c.chance(0.4) else ())
    return (m.Assign(flag, ex.condition(c, depth=1)), *rejoin(c), split)


def exchange(c: Context) -> m.Block:
    """A sub-group passes values around through its own part of a group's memory."""
    first, barrier = m.op("*", SUB_GROUP, MOST_LANES), BARRIER
    if c.chance(0.7):
        cells = local_array(c, tile_type(c), ix.group_size(c))
    else:
        group, barrier = ix.linear_id(c, "group"), replace(BARRIER, orders_global=True)
        cells = c.buffer(c.pick(*c.types).of_width(1), (group.high + 1) * ix.group_size(c), "global")
        first = m.op("+", first, m.op("*", m.cast(group.expr, UINT), ix.group_size(c)))
    own, other = (m.at(cells, m.op("+", first, lane)) for lane in (LANE, below(c, LANES, c.chance(0.2))))
    return (m.Assign(own, ex.value(c, own.number, 1)), barrier, effects.observe(c, other), barrier)


def together(c: Context) -> m.Block:
    """Statements that a whole sub-group must reach."""
    scope, type_ = "sub_group", scalar_type(c, "sub_group")
    match c.pick(
        "fold",
        "fold",
        "any",
        "broadcast",
        "shuffle",
        "relative",
        "vote",
        "divergent",
        "divergent",
        "exchange",
    ):
        case "fold":
            node = fold(c, scope)
        case "any":
            node = call(c, scope, c.pick("all", "any"), INT, ex.condition(c))
        case "broadcast":
            type_ = c.pick(*c.types)
            node = call(c, scope, "broadcast", type_, ex.value(c, type_, 1), below(c, LANES, True))
        case "shuffle":
            node = call(c, scope, "shuffle", type_, ex.value(c, type_, 1), below(c, LANES, False))
        case "relative":
            distance = m.op("%", c.known(UINT, c.pick(1, 1, 2, 3, 4, 8, 21)), LANES)
            node = call(c, scope, c.pick(*RELATIVE), type_, ex.value(c, type_, 1), distance)
        case "vote":
            return rejoin(c) + vote(c)
        case "exchange" if not c.in_helper:
            return exchange(c)
        case _:
            return divergent_vote(c)
    return observed(c, node)


def shared_value(c: Context) -> tuple[m.Block, m.Expr]:
    """A number that differs between sub-groups but not within one, and the statements that compute it."""
    if c.chance(0.5):
        return (), m.op("+", SUB_GROUP, ix.uniform_term(c, UINT).expr)
    node = call(c, "sub_group", c.pick("reduce_add", "reduce_max"), UINT, ex.value(c, UINT, 1))
    return (node,), node.result


def leave(c: Context, target: str) -> m.Block:
    """Some sub-groups jump."""
    before, value = shared_value(c)
    return (*before, m.If(m.op("==", m.op("%", value, 3), c.between(0, 2)), (m.Jump(target),)))


def by_sub_group(c: Context, filler: Filler, depth: int = 2) -> m.Block:
    """Calls by whole sub-groups, each of which takes its own path and diverges between the calls."""
    with c.within(converged=False, targets=()):
        body = filler(c) + together(c)
        if not depth or c.chance(0.35):
            return body + (together(c) if c.chance(0.4) else ())
        before, value = shared_value(c)
        if c.scope.loops > 1 or c.chance(0.55):
            otherwise = together(c) if c.chance(0.4) else ()
            test = m.op("!=", m.op("&", value, c.pick(1, 1, 2, 3)), 0)
            return (*before, m.If(test, by_sub_group(c, filler, depth - 1), otherwise), *body)
        i = m.Variable(UINT, c.name("i"))
        with c.within(loops=c.scope.loops + 1):
            rounds = by_sub_group(c, filler, 0)
            if c.chance(0.4):
                rounds = leave(c, c.pick("break", "continue")) + rounds
        start, step = m.Assign(i, m.Const(UINT, 0)), m.Assign(i, m.op("+", i, 1))
        return (*before, m.Loop("for", m.op("<", i, m.op("&", value, 3)), rounds, start, step), *body)
