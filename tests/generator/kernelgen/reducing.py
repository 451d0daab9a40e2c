"""Shrinks a failing program. The evaluator vets each candidate, so a reduced kernel is still a valid test."""

from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from itertools import islice
from typing import Any

from . import model as m
from .arithmetic import UndefinedError
from .datatypes import Number
from .evaluation import evaluate

# Offers replacements for the value of one field of a node.
Rule = Callable[[m.Node, str, Any], Iterator[Any]]
BLOCKS = ("body", "otherwise", "rest")
PLACES = ("place", "parameters", "counter", "marks")


def rewrites(node: Any, rule: Rule) -> Iterator[Any]:
    """Every copy of the tree in which the rule has been applied once, outermost first."""
    for field in fields(node):
        value = getattr(node, field.name)
        for new in rule(node, field.name, value):
            yield replace(node, **{field.name: new})
        if isinstance(value, m.Node):
            for new in rewrites(value, rule):
                yield replace(node, **{field.name: new})
        elif isinstance(value, tuple) and value and isinstance(value[0], m.Node):
            for i, item in enumerate(value):
                for new in rewrites(item, rule):
                    yield replace(node, **{field.name: (*value[:i], new, *value[i + 1 :])})


def delete(node: m.Node, name: str, value: Any) -> Iterator[Any]:
    """Drops runs of statements or cases, long runs and late ones first."""
    if name in BLOCKS or name == "cases":
        size = len(value)
        while size:
            for end in range(len(value), size - 1, -size):
                yield value[: end - size] + value[end:]
            size = 1 if 1 < size < 4 else size // 4


def unwrap(node: m.Node, name: str, value: Any) -> Iterator[Any]:
    """Replaces a compound statement by one of its blocks."""
    if name in BLOCKS:
        for i, statement in enumerate(value):
            for owner in statement.cases if isinstance(statement, m.Switch) else (statement,):
                for inner in filter(None, (getattr(owner, block, ()) for block in BLOCKS)):
                    yield value[:i] + inner + value[i + 1 :]


def simpler(expr: m.Expr) -> Iterator[m.Expr]:
    if isinstance(expr, m.Const):
        return
    if isinstance(expr.type, Number):
        yield from (
            m.Const(expr.type, n) for n in ((expr.value,) if isinstance(expr, m.Argument) else (0, 1))
        )
    parts = (part for part in m.walk([expr])[1:] if isinstance(part, m.Expr) and part.type == expr.type)
    yield from islice((part for part in parts if not isinstance(part, m.Const)), 3)


def simplify(node: m.Node, name: str, value: Any) -> Iterator[Any]:
    """Replaces an expression by a literal or by a part of itself."""
    if name in PLACES or (isinstance(node, m.Statement) and name == "result"):
        return
    if isinstance(value, m.Expr):
        yield from simpler(value)
    elif isinstance(value, tuple) and value and isinstance(value[0], m.Expr):
        for i, item in enumerate(value):
            yield from ((*value[:i], new, *value[i + 1 :]) for new in simpler(item))


def shrink_launch(node: m.Node, name: str, value: Any) -> Iterator[Any]:
    if name == "restrict" and value:
        yield False
    if not isinstance(value, m.Launch):
        return
    if value.offset:
        yield replace(value, offset=None)
    if value.required:
        yield replace(value, required=False)
    local = value.local_size or (1,) * len(value.global_size)
    for d, size in enumerate(value.global_size):

        def along(sizes: tuple[int, ...], new: int, d: int = d) -> tuple[int, ...]:
            return (*sizes[:d], new, *sizes[d + 1 :])

        groups, rest = divmod(size, local[d])
        if groups > 1:
            yield replace(value, global_size=along(value.global_size, groups // 2 * local[d] + rest))
        elif size > 1:
            if groups and rest:
                yield from (replace(value, global_size=along(value.global_size, n)) for n in (local[d], rest))
            smaller = along(local, max(local[d] // 2, 1))
            yield replace(value, global_size=along(value.global_size, size // 2), local_size=smaller)


def is_place(node: m.Expr) -> bool:
    if not isinstance(node, m.Swizzle | m.Component):
        return True
    repeats = isinstance(node, m.Swizzle) and len(set(node.components)) < len(node.components)
    return (
        not repeats
        and isinstance(m.vector_of(node), m.Variable | m.Index | m.Member)
        and is_place(node.vector)
    )


def well_formed(body: m.Block, targets: frozenset[str]) -> bool:
    """Whether every jump has its target, and everything that is assigned is a place."""
    for node in body:
        if isinstance(node, m.Jump) and node.target not in targets:
            return False
        if isinstance(node, m.Assign) and not is_place(node.place):
            return False
        inner = targets
        if isinstance(node, m.Loop | m.Switch):
            inner |= {"break", "continue"} if isinstance(node, m.Loop) else {"break"}
        elif isinstance(node, m.Labelled):
            inner |= {node.label}
        owners = node.cases if isinstance(node, m.Switch) else (node,)
        if not all(well_formed(getattr(owner, block, ()), inner) for owner in owners for block in BLOCKS):
            return False
    return True


def is_valid(program: m.Program) -> bool:
    bodies = (program.body, *(function.body for function in program.functions))
    if not all(well_formed(body, frozenset({"return"})) for body in bodies):
        return False
    try:
        evaluate(program)
    except UndefinedError:
        return False
    return True


def without_unused_functions(program: m.Program) -> m.Program:
    called = {node.function for node in program.all_nodes if isinstance(node, m.Call)}
    return replace(program, functions=tuple(f for f in program.functions if f.name in called))


def reduce(program: m.Program, fails: Callable[[m.Program], bool]) -> Iterator[m.Program]:
    """Yields ever smaller programs for which `fails` holds, until no rule finds another."""
    tried: set[m.Program] = set()

    def first_failing(rule: Rule, start: int) -> tuple[int, m.Program] | None:
        for position, rewritten in islice(enumerate(rewrites(program, rule)), start, None):
            candidate = without_unused_functions(rewritten)
            if candidate not in tried:
                tried.add(candidate)
                if is_valid(candidate) and fails(candidate):
                    return position, candidate
        return None

    before = None
    while program != before:
        before = program
        for rule in (delete, unwrap, delete, shrink_launch, simplify):
            position = 0
            while found := first_failing(rule, position):
                position, program = found
                yield program
