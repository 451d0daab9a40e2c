"""Makes a whole program from a seed: its launch, its data, its body and the stores of its results."""

from contextlib import suppress
from dataclasses import replace
from itertools import count
from math import prod
from random import Random

from . import accesses, collectives, control, effects, layouts
from . import expressions as ex
from . import indices as ix
from . import model as m
from .arithmetic import UndefinedError
from .context import Bounded, Context, Plan, Target, View
from .datatypes import DTYPES, INT, UCHAR, UINT, ULONG, WIDTHS, ArrayOf, Number, Pointer, Record, size_of
from .evaluation import Buffer, evaluate

LOCAL_SIZES: dict[int, list[tuple[int, ...]]] = {
    1: [(n,) for n in (1, 1, 2, 3, 5, 7, 8, 13, 16, 17, 31, 32, 33, 48, 64, 64, 65, 100, 128, 131, 200)],
    2: [(1, 1), (1, 9), (2, 16), (3, 5), (4, 4), (8, 8), (9, 3), (16, 4), (17, 2), (33, 3), (64, 2), (2, 64)],
    3: [(1, 1, 1), (1, 1, 17), (2, 3, 5), (4, 4, 4), (8, 2, 3), (19, 2, 2), (1, 16, 2), (64, 1, 2)],
}
MAX_WORK_ITEMS = 400
VECTORIZE = ("auto", "4", "auto", "8", "auto", "16", "32", "64")
# Room for a pointer to advance through its buffer.
POINTER_SLACK = 200
# The ids pass these limits part of the way through a launch, or lie far beyond them.
WIDE_IDS = (1 << 31, 1 << 32, 1 << 40)
# Of a longer array, only some elements count towards the result.
MAX_OBSERVED_LENGTH = 100


def generate(seed: int, avoided: frozenset[str] = frozenset()) -> tuple[m.Program, dict[str, Buffer]]:
    """The seed's program and its buffers.

    Programs are valid by construction, but for a few (too long a run, a jump over a needed barrier). The
    evaluator rejects those, and the seed then stands for the next attempt.
    """
    for attempt in count():
        program = replace(
            draft(Random(f"{seed}/{attempt}"), avoided), vectorize=VECTORIZE[seed % len(VECTORIZE)]
        )
        with suppress(UndefinedError):
            return program, evaluate(program)
    raise AssertionError


def choose_launch(random: Random, plan: Plan) -> m.Launch:
    local = random.choice(LOCAL_SIZES[random.choice((1, 1, 1, 2, 2, 3))])
    if plan.is_flat and random.random() < 0.6:
        local = (random.choice((32, 64, 100, 128)),)
    size, room = list(local), MAX_WORK_ITEMS // prod(local)
    for dimension in range(len(local)):
        groups = random.randint(1, min(room, max(3, 80 // local[dimension] >> 2 * dimension)))
        size[dimension] *= groups
        room //= groups
    offset = tuple(random.choice((0, 1, 3, 8, 37)) for _ in local) if random.random() < 0.3 else None
    if "wide-ids" not in plan.avoided and random.random() < 0.04:
        far = random.randrange(len(size))
        offset = tuple(random.choice(WIDE_IDS) - n // 2 if d == far else 0 for d, n in enumerate(size))
    if not plan.uses_groups and random.random() < 0.35:
        return m.Launch(tuple(size), None, offset)
    if plan.standard != "CL1.2" and "non-uniform" not in plan.avoided and random.random() < 0.35:
        size = [
            n - random.randrange(step) * (random.random() < 0.8) for n, step in zip(size, local, strict=True)
        ]
    return m.Launch(tuple(size), local, offset, required=random.random() < 0.2)


def choose_types(random: Random, half: bool) -> list[Number]:
    scalars = [name for name in DTYPES if half or name != "half"] + ["int", "uint", "float", "float"]
    widths = (1,) if random.random() < 0.5 else (1, 1, 1, 1, 2, 4, *WIDTHS)
    return [Number(random.choice(scalars), random.choice(widths)) for _ in range(random.randint(1, 4))]


def each_element(c: Context, view: View) -> tuple[m.Index, m.Loop]:
    """An element, and a loop without a body that takes it through the view."""
    i = m.Variable(INT, c.name("i"))
    return m.at(view.base, i), ix.counting(i, c.known(INT, view.length))


def fill(c: Context, view: View) -> m.Statement:
    element, loop = each_element(c, view)
    value = ex.operation(c, ex.leaf(c, element.number, False), ex.coerce(c, element.index, element.number))
    return replace(loop, body=(m.Assign(element, value),))


def private_array(c: Context) -> m.Block:
    element, length = c.pick(*c.types), c.pick(2, 3, 4, 5, 8, 11)
    initial: tuple[float, ...] = ()
    if element.width == 1 and c.chance(0.5):
        initial = tuple(c.constant(element) for _ in range(c.pick(1, length, length)))
    array = m.Object(ArrayOf(element, length), c.name("array"), "private", initial=initial)
    view = View(array, length, "private", writable=True)
    body = () if initial else (fill(c, view),)
    c.declare(views=(view,))
    if not element.is_float and element.width != 3 and c.chance(0.2):
        pointer = m.AddressOf(Pointer(UCHAR, "private"), m.at(array, m.Const(INT, 0)))
        word = accesses.word_kind(c, element) if element.bits > 8 and c.wants("unaligned", 0.7) else None
        c.declare(views=(View(pointer, size_of(array.type), "private", True, addressable=False, word=word),))
    return body


def private_bytes(c: Context) -> m.Block:
    if c.avoids("unaligned"):
        return ()
    view = layouts.byte_array(c)
    body = (fill(c, view),)
    c.declare(views=(view,))
    return (*body, effects.observe(c, accesses.view_element(c, view)))


def private_table(c: Context) -> m.Block:
    """A long array with an initialiser, which may leave all but the first elements zero."""
    element, length = c.pick(*c.types).of_width(1), c.pick(128, 256, 1024)
    initial = tuple(c.constant(element) for _ in range(c.pick(1, 5, length // 2, length, length)))
    table = m.Object(ArrayOf(element, length), c.name("table"), "private", initial=initial)
    c.declare(views=(View(table, length, "private", writable=True),))
    return effects.assign_private(c) if c.chance(0.7) else ()


def wide_ids(c: Context) -> m.Block:
    """Makes the high bits of the ids count, which `indices.query` takes away."""
    if not c.launch.is_wide or not c.launch.offset:
        return ()
    id_ = m.WorkItem(ULONG, "global_id", c.launch.offset.index(max(c.launch.offset)))
    is_negative = m.op("<", m.cast(id_, INT), 0)
    return (effects.observe(c, m.op(">>", id_, c.pick(16, 31))), effects.observe(c, is_negative))


def private_union(c: Context) -> m.Block:
    other = c.pick(*c.types).of_width(1)
    arrays = ArrayOf(UINT, 4), ArrayOf(other, 16 // size_of(other))
    union = m.Object(Record(c.name("Union"), arrays, union=True), c.name("pun"), "private")
    views = tuple(
        View(m.Member(array, union, field), array.length, "private", writable=True, addressable=False)
        for field, array in enumerate(arrays)
    )
    body = (fill(c, views[0]),)
    c.declare(views=views)
    return body


def private_structs(c: Context) -> m.Block:
    """One or two structs of a type that has two numbers and an array."""
    array = ArrayOf(c.pick(*c.types), 3)
    record = Record(c.name("Struct"), (c.pick(*c.types), array, c.pick(*c.types)), packed=c.packs())
    first = m.Object(record, c.name("s"), "private")
    body: m.Block = (m.Assign(first, m.at(c.buffer(record, 9, "const global"), ix.index_below(c, 9))),)
    structs = [first]
    if c.chance(0.5):
        structs.append(m.Object(record, c.name("s"), "private"))
        body += (m.Assign(structs[1], first),)
    for struct in structs:
        c.declare(fields=tuple(m.Member(record.fields[field], struct, field) for field in (0, 2)))
        member = m.Member(array, struct, 1)
        c.declare(views=(View(member, array.length, "private", True, addressable=not record.packed),))
    return body


def pointer_variable(c: Context) -> m.Block:
    if not accesses.pointees(c) or c.chance(0.4):
        element, length = c.pick(*c.types), ix.linear_id(c, "global").high + accesses.POINTER_REACH
        for _ in range(c.between(1, 2)):
            buffer = c.buffer(element, length + POINTER_SLACK, "const global")
            c.declare(views=(View(buffer, length, "const global"),))
    view = c.pick(*accesses.pointees(c))
    pointer = m.Variable(accesses.pointer_type(view), c.name("p"))
    body = (m.Assign(pointer, accesses.pointer_into(c, view)),)
    c.declare(views=(View(pointer, accesses.POINTER_REACH, view.space, view.writable),))
    return body


def affine_variable(c: Context) -> m.Block:
    value = ix.affine(c)
    if value.high - value.low > accesses.MAX_INPUT_LENGTH or value.low < 0:
        return ()
    variable = m.Variable(value.expr.type, c.name("k"))
    c.declare(lane_terms=(Bounded(variable, value.low, value.high),))
    return (m.Assign(variable, value.expr),)


def declarations(c: Context) -> m.Block:
    """The data that the body works on. The first variable is an integer that differs among work-items."""
    first, gid = m.Variable(c.pick(INT, UINT), c.name("v")), ix.linear_id(c, "global")
    body: m.Block = (m.Assign(first, m.at(c.buffer(first.type, gid.high + 1, "const global"), gid.expr)),)
    c.declare(variables=(first,))
    for type_ in c.types[:3]:
        variable = m.Variable(type_, c.name("v"))
        body += (
            m.Assign(variable, accesses.global_load(c, type_) if c.chance(0.7) else ex.leaf(c, type_, False)),
        )
        c.declare(variables=(variable,))
    uniform = m.Variable(c.pick(UINT, *c.types), c.name("u"))
    body += (m.Assign(uniform, ex.leaf(c, uniform.number, True)),)
    c.declare(uniforms=(uniform,))
    arrays = {
        private_array: 0.45,
        private_union: 0.1,
        private_structs: 0.15,
        private_bytes: 0.08,
        private_table: 0.04,
    }
    others = {pointer_variable: 0.3, affine_variable: 0.5, wide_ids: 1}
    for make, probability in (others if c.is_flat else arrays | others).items():
        if c.chance(probability):
            body += make(c)
    return body


def results(c: Context) -> m.Block:
    """Stores everything that the body may have changed."""
    body: m.Block = tuple(effects.observe(c, value) for value in c.scope.uniforms + c.scope.fields[:2])
    for view in c.scope.views:
        if isinstance(view.base, m.Variable):
            body += (effects.observe(c, m.at(view.base, m.Const(INT, 0))),)
        elif view.writable and view.length > MAX_OBSERVED_LENGTH:
            body += tuple(effects.observe(c, accesses.view_element(c, view)) for _ in range(3))
        elif view.writable and isinstance(view.base.type, ArrayOf):
            element, loop = each_element(c, view)
            body += (replace(loop, body=(effects.observe(c, element),)),)
    return body + tuple(
        accesses.store(accesses.new_output(c, variable.number, everyone=True), variable)
        for variable in c.scope.variables
    )


def make_plan(random: Random, avoided: frozenset[str]) -> Plan:
    standard = "CL1.2" if "opencl-2" in avoided else random.choices(("CL1.2", "CL2.0", "CL3.0"), (4, 1, 5))[0]
    is_flat = random.random() < 0.08
    return Plan(avoided, standard, uses_groups=not is_flat and random.random() < 0.68, is_flat=is_flat)


def draft(random: Random, avoided: frozenset[str]) -> m.Program:
    plan = make_plan(random, avoided)
    c = Context(random, choose_launch(random, plan), choose_types(random, "half" not in avoided), plan)
    body = declarations(c)
    if c.has_call_trees and not c.is_flat:
        body += control.call(c)
    if c.cooperates:
        with c.within(targets=(Target("return", converged=True),)):
            while c.budget > 2:
                body += control.statement(c) + (control.cooperate(c) if c.chance(0.3) else ())
            body += collectives.of_work_group(c) if c.chance(0.5) else ()
            body += control.of_sub_groups(c) if c.chance(0.5) else ()
    if c.uses_sub_groups and c.chance(0.2):
        body += collectives.leave(c, "return") + collectives.by_sub_group(c, control.filler, 1)
    # After the last barrier, work-items may return one by one.
    with c.within(converged=False, targets=(Target("return", converged=False),)):
        tail = control.block(c, max(c.budget, 1)) + results(c)
    gid = ix.linear_id(c, "global")
    if c.chance(0.25):
        bound = m.op(
            "<", gid.expr, c.hidden(gid.expr.number, c.between((gid.low + gid.high) // 2, gid.high) + 1)
        )
        tail = (m.If(bound, tail),) if c.chance(0.5) else (m.If(m.op("!", bound), (m.Jump("return"),)), *tail)
    body = (*c.prologue, *body, *tail)
    program = m.Program(
        body, tuple(c.functions), c.launch, guard_before=c.guard_before, standard=plan.standard
    )
    return replace(program, restrict=c.chance(0.2) and not program.has_aliases)
