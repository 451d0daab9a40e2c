"""Blocks of statements, and the control flow between them."""

from collections.abc import Callable

from . import accesses, calls, chains, collectives, cooperation, effects, layouts, locks, pointers, sweeps
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Bounded, Context, Target
from .datatypes import INT, UINT

MAX_DEPTH = 4
MAX_LOOPS = 3


def block(c: Context, count: int) -> m.Block:
    """Up to `count` constructs, as the budget allows, and at least one."""
    body = statement(c)
    for _ in range(count - 1):
        if c.budget > 0:
            body += statement(c)
    return body


def statement(c: Context) -> m.Block:
    c.budget -= 1
    makers = SIMPLE | (NESTED if c.scope.depth < MAX_DEPTH and c.budget > 0 else {})
    if c.is_flat:
        makers = {make: weight for make, weight in makers.items() if make not in NOT_FLAT}
    weights = [weight * c.weight(make.__name__) for make, weight in makers.items()]
    while not (body := c.random.choices(list(makers), weights)[0](c)):
        pass  # that construct is not possible here
    return body


def nested(c: Context, uniform: bool, *targets: Target, count: int = 0) -> m.Block:
    """The body of a construct that a group enters as a whole if it is `uniform`."""
    scope = c.scope
    inner = tuple(old for old in scope.targets if all(old.name != new.name for new in targets)) + targets
    with c.within(converged=scope.converged and uniform, depth=scope.depth + 1, targets=inner):
        return block(c, count or c.between(1, 3))


def wants_uniform(c: Context) -> bool:
    return c.chance(0.55 if c.cooperates and c.scope.converged else 0.35)


def branch(c: Context) -> m.Block:
    uniform = wants_uniform(c)
    return (m.If(ex.condition(c, uniform), nested(c, uniform), nested(c, uniform) if c.chance(0.45) else ()),)


def jump(c: Context) -> m.Block:
    """A conditional break, continue, goto or return."""
    targets = [target for target in c.scope.targets if c.scope.converged or not target.converged]
    if not targets:
        return ()
    target = c.pick(*targets, *targets[1:], *targets[1:])
    uniform = target.converged or c.chance(0.2)
    condition = ex.condition(c, uniform)
    if target.name == "return" and not c.in_helper:
        if c.chance(0.4):
            return ()
        # Most work-items should live to write their results.
        condition = m.op("&&", condition, ex.condition(c, uniform, 0))
    before: m.Block = ()
    if c.chance(0.5):
        before = effects.store_global(c) if target.name == "return" else effects.assign_variable(c)
    result = ex.value(c, c.scope.result, 1) if c.scope.result and target.name == "return" else None
    return (m.If(condition, (*before, m.Jump(target.name, result))),)


def trip_count(c: Context, uniform: bool) -> Bounded:
    most = c.pick(3, 4, 6, 9) if c.scope.loops == 0 else 3
    if uniform and c.chance(0.6):
        return ix.exactly(c, INT, c.between(1, most) if c.chance(0.95) else 0)
    return ix.confine(c, ix.raw_index(c, uniform), most + 1)


def loop_body(c: Context, counter: Bounded, uniform: bool, converged: bool, *targets: Target) -> m.Block:
    terms = "uniform_terms" if uniform else "lane_terms"
    with c.within(loops=c.scope.loops + 1):
        c.declare(**{terms: (counter,)})
        return nested(c, converged, *targets, count=c.between(1, 4))


def loop(c: Context) -> m.Block:
    if c.scope.loops >= MAX_LOOPS:
        return ()
    uniform = c.chance(0.55)
    # A loop with a uniform count that is not converged may have divergent exits.
    converged = uniform and c.scope.converged and wants_uniform(c)
    type_, count = ix.index_type(c), trip_count(c, uniform)
    i, limit, zero = m.Variable(type_, c.name("i")), m.cast(count.expr, type_), m.Const(type_, 0)
    form = c.pick("for", "for", "for", "while", "do")
    if form != "do" and c.chance(0.25):
        start, test, step = m.Assign(i, limit), m.op(">", i, 0), m.Assign(i, m.op("-", i, 1))
    else:
        start, test, step = m.Assign(i, zero), m.op("<", i, limit), m.Assign(i, m.op("+", i, c.pick(1, 1, 2)))
    if c.chance(0.2):
        test = m.op("&&", test, ex.condition(c, converged, 0))
    targets = Target("break", converged), Target("continue", converged)
    body = loop_body(c, Bounded(i, 0, count.high + 2), uniform, converged, *targets)
    after = (effects.observe(c, i),) if c.chance(0.4) else ()
    if form == "for":
        return (m.Loop(form, test, body, start, step), *after)
    return (start, m.Loop(form, test, (step, *body)), *after)


def strided_loop(c: Context) -> m.Block:
    """`for (i = id; i < n; i += size)`, with the last element read live after it."""
    if c.scope.loops >= MAX_LOOPS - 1 or c.in_helper:
        return ()
    first = ix.linear_id(c, "local" if c.uses_groups else "global")
    type_, size = first.expr.number, first.high + 1
    i, length = m.Variable(type_, c.name("i")), c.between(1, 3 * size)
    last = m.Variable(c.pick(*c.types), c.name("last"))
    load = m.Assign(last, accesses.input_element(c, last.number, length, i))
    targets = Target("break", False), Target("continue", False)
    body = (load, *loop_body(c, Bounded(i, 0, length - 1), False, False, *targets))
    step = m.Assign(i, m.op("+", i, c.known(type_, size)))
    test = m.op("<", i, c.known(type_, length))
    return (m.Loop("for", test, body, m.Assign(i, first.expr), step), effects.observe(c, last))


def irreducible(c: Context) -> m.Block:
    if c.scope.loops >= MAX_LOOPS - 1:
        return ()
    uniform = c.chance(0.4)
    converged = uniform and c.scope.converged and c.chance(0.5)
    i, count = m.Variable(INT, c.name("i")), trip_count(c, uniform)
    skip, again = ex.condition(c, converged or c.chance(0.3)), m.op("<", i, m.cast(count.expr, INT))
    body, rest = (loop_body(c, Bounded(i, 0, count.high + 1), uniform, converged) for _ in range(2))
    cycle = m.Irreducible(c.name("again"), skip, body, (m.Assign(i, m.op("+", i, 1)), *rest), again)
    return (m.Assign(i, m.Const(INT, 0)), cycle)


def switch(c: Context) -> m.Block:
    uniform = wants_uniform(c)
    converged = uniform and c.scope.converged
    span = c.pick(3, 4, 8)
    selector = m.cast(ix.confine(c, ix.raw_index(c, uniform), span).expr, c.pick(INT, UINT))
    values: list[int | None] = [*c.random.sample(range(span + 1), c.between(2, 4))]
    if c.chance(0.6):
        values[c.between(0, len(values) - 1)] = None
    cases = []
    for value in values:
        body = nested(c, uniform, Target("break", converged), count=1) if c.chance(0.85) else ()
        cases.append(m.Case(value, (*body, m.Jump("break")) if c.chance(0.6) else body))
    return (m.Switch(selector, tuple(cases)),)


def labelled(c: Context) -> m.Block:
    """A label after a loop or a block, for gotos from inside it."""
    target = Target(c.name("after"), c.scope.converged and wants_uniform(c))
    with c.within(converged=target.converged, targets=(*c.scope.targets, target, target)):
        body = (loop(c) if c.chance(0.7) else jump(c)) + statement(c)
    return (m.Labelled(target.name, body),)


def helper_body(c: Context, count: int) -> m.Block:
    with c.within(depth=MAX_DEPTH - 2):
        return block(c, count)


def call(c: Context) -> m.Block:
    with c.within(converged=c.scope.converged and not c.in_helper):
        return calls.call(c, helper_body)


def filler(c: Context) -> m.Block:
    return nested(c, True, count=1) if c.budget > 0 and c.chance(0.6) else ()


def cooperate(c: Context) -> m.Block:
    if not c.uses_barriers or not c.scope.converged:
        return ()
    if c.in_helper or c.chance(0.2):
        return (m.Barrier(c.chance(0.3)),)
    c.budget -= 1
    return c.random.choices(list(COOPERATIVE), list(COOPERATIVE.values()))[0](c, filler)


def of_sub_groups(c: Context) -> m.Block:
    if not c.uses_sub_groups or not c.scope.converged:
        return ()
    return collectives.together(c) if c.chance(0.5) else collectives.by_sub_group(c, filler)


COOPERATIVE = {
    cooperation.exchange: 3,
    cooperation.global_exchange: 1,
    cooperation.broadcast: 1,
    cooperation.tree: 1,
    cooperation.histogram: 1.3,
    layouts.word_exchange: 1.2,
    layouts.component_exchange: 0.8,
    layouts.struct_exchange: 0.8,
    sweeps.field_exchange: 0.6,
    locks.local_lock: 1.2,
}
Makers = dict[Callable[[Context], m.Block], float]
SIMPLE: Makers = {
    effects.assign_variable: 5,
    effects.assign_uniform: 1.5,
    effects.assign_private: 3,
    effects.assign_pointer: 1.5,
    effects.copy_struct: 1,
    effects.store_global: 2.5,
    effects.atomic_global: 1,
    effects.guarded_load: 0.8,
    jump: 4,
    cooperate: 5,
    collectives.of_work_group: 7,
    of_sub_groups: 9,
    layouts.store_word: 0.4,
    layouts.store_components: 0.6,
    layouts.private_component: 1,
    layouts.store_members: 0.3,
    pointers.two_buffers: 1,
    pointers.end_pointers: 0.6,
    locks.global_lock: 0.6,
    chains.chain: 0.6,
    sweeps.sweep: 2,
}
NESTED: Makers = {
    branch: 6,
    loop: 5,
    strided_loop: 0.7,
    switch: 1.3,
    labelled: 1.3,
    irreducible: 0.4,
    call: 1.3,
}
NOT_FLAT = (
    loop,
    strided_loop,
    labelled,
    irreducible,
    effects.atomic_global,
    locks.global_lock,
    chains.chain,
    sweeps.sweep,
)
