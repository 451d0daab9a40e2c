"""Helper functions, and trees of calls between them."""

from collections.abc import Callable
from dataclasses import replace

from . import accesses, effects
from . import expressions as ex
from . import indices as ix
from . import model as m
from .context import Context, Scope, Target, View
from .datatypes import INT, UINT, ArrayOf, Pointer

MAX_CALL_DEPTH = 5
MAX_FUNCTIONS = 10

# Makes up to so many constructs, with less nesting left than a kernel has.
Filler = Callable[[Context, int], m.Block]


def own_array(c: Context) -> m.Block:
    """One of the helper's own, which it may pass on."""
    element, length, i = c.pick(*c.types), c.pick(3, 4, 7), m.Variable(INT, c.name("i"))
    array = m.Object(ArrayOf(element, length), c.name("own"), "private")
    value = ex.operation(c, ex.leaf(c, element, False), ex.coerce(c, i, element))
    c.declare(views=(View(array, length, "private", writable=True),))
    return (ix.counting(i, m.Const(INT, length), (m.Assign(m.at(array, i), value),)),)


def inner_calls(c: Context, filler: Filler) -> m.Block:
    """Most are made by only some of the work-items."""
    body: m.Block = ()
    for _ in range(c.pick(0, 1, 1, 2, 2) if c.has_call_trees else 0):
        with c.within(converged=False):
            made = call(c, filler)
            if made and c.chance(0.6):
                made = (m.If(ex.condition(c, False, 0), made, call(c, filler) if c.chance(0.4) else ()),)
        body += made
    return body


def new_helper(c: Context, filler: Filler) -> m.Function:
    result = c.pick(*c.types)
    numbers = tuple(m.Variable(type_, c.name("a")) for type_ in (UINT, c.pick(*c.types)))
    views = []
    for view in c.random.sample(accesses.pointees(c), min(2, len(accesses.pointees(c)))):
        pointer = m.Variable(accesses.pointer_type(view), c.name("p"))
        views.append(View(pointer, accesses.POINTER_REACH, view.space, view.writable))
    converged = c.scope.converged and c.cooperates and c.chance(0.4)
    scope = Scope(numbers, views=tuple(views), targets=(Target("return", converged),), converged=converged)
    scope = replace(scope, loops=max(1, c.scope.loops), result=result, calls=c.scope.calls + 1)
    with c.within(**vars(scope)):
        body = own_array(c) if c.chance(0.3) else ()
        body += effects.assign_private(c) + inner_calls(c, filler) + filler(c, 1 if c.has_call_trees else 3)
        value = ex.value(c, result, 1)
    bases = tuple(view.base for view in views if isinstance(view.base, m.Variable))
    noinline = c.chance(0.8 if c.has_call_trees else 0.25)
    c.functions.append(m.Function(c.name("helper"), numbers + bases, body, value, noinline))
    return c.functions[-1]


def is_callable(c: Context, function: m.Function) -> bool:
    """From anywhere that has something for its pointers. What it calls in turn was made to be so."""
    return not any(isinstance(node, m.Barrier | m.Collective) for node in m.walk(function.body)) and all(
        accesses.pointees(c, parameter.type)
        for parameter in function.parameters
        if isinstance(parameter.type, Pointer)
    )


def call(c: Context, filler: Filler) -> m.Block:
    if c.in_helper and not c.has_call_trees:
        return ()
    known = [function for function in c.functions if is_callable(c, function)]
    has_room = c.scope.calls < MAX_CALL_DEPTH and len(c.functions) + c.scope.calls < MAX_FUNCTIONS
    if not known and not has_room:
        return ()
    function = c.pick(*known) if known and (not has_room or c.chance(0.4)) else new_helper(c, filler)
    arguments = tuple(
        accesses.pointer_into(c, c.pick(*accesses.pointees(c, parameter.type)))
        if isinstance(parameter.type, Pointer)
        else ex.value(c, parameter.number, 0)
        for parameter in function.parameters
    )
    result = m.Variable(function.result.type, c.name("r"))
    return (m.Call(result, function.name, arguments), effects.observe(c, result))
