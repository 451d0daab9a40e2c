"""Computes a program's result from its tree, without OpenCL.

All work-items run in lock step under a mask. That is one valid schedule, and since races are rejected,
every other gives the same result.
"""

from dataclasses import dataclass

import numpy as np

from . import model as m
from . import team_functions
from .arithmetic import Array, UndefinedError, apply, convert, forbid
from .datatypes import LONG, UCHAR, UINT, ArrayOf, Number, Pointer, Record, element_of, offsets_of, size_of
from .grid import Grid, linear
from .memory import Memory, initial_contents
from .spellings import lock_step

MAX_STEPS = 6000
MAX_INDEX = 1 << 24
RESULT = "return"
# A program is generated and reduced for sub-groups of this size, and evaluated again for each build's.
USUAL_SUB_GROUP_SIZE = 8
NO_TICKET = -1


@dataclass
class Buffer:
    before: Array
    after: Array


def evaluate(program: m.Program, sub_group_size: int = USUAL_SUB_GROUP_SIZE) -> dict[str, Buffer]:
    """Each buffer's contents, by name. Raises UndefinedError if the program is not a valid test."""
    if program.restrict and program.has_aliases:
        raise UndefinedError("restricted pointers to one buffer")
    if program.standard == "CL1.2" and not program.launch.is_uniform:
        raise UndefinedError("non-uniform groups before OpenCL C 2.0")
    evaluator = Evaluator(program, sub_group_size)
    with np.errstate(all="ignore"):
        evaluator.until("return", program.body, ~evaluator.nobody)
    evaluator.memory.check_races()
    for tickets in evaluator.tickets.values():
        forbid(tickets != NO_TICKET, ~evaluator.nobody, "a ticket is not redeemed")
    buffers = {}
    for item in program.buffers:
        after = evaluator.memory.contents(item)
        buffers[item.name] = Buffer(initial_contents(item)[: after.size], after)
    return buffers


def held_as(node: m.Expr) -> Number:
    return LONG if isinstance(node.type, Pointer) else node.number


class Evaluator:
    def __init__(self, program: m.Program, sub_group_size: int) -> None:
        self.grid = Grid(program.launch, sub_group_size)
        self.memory = Memory(program.objects, self.grid)
        self.functions = {function.name: function for function in program.functions}
        self.nobody = np.zeros((self.grid.count, 1), bool)
        self.variables: dict[str, Array] = {}
        self.jumped: dict[str, Array] = {}  # the work-items on their way to each target
        self.tickets: dict[str, Array] = {}  # by the name of their counter
        self.steps = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise UndefinedError("too many steps")

    def variable(self, name: str, like: m.Expr) -> Array:
        if name in self.variables:
            return self.variables[name]
        return np.zeros((1, held_as(like).width), held_as(like).dtype)

    def test(self, condition: m.Expr, mask: Array) -> Array:
        """The active work-items for which the condition holds."""
        result: Array = mask & (self.value(condition, mask) != 0) if np.count_nonzero(mask) else mask
        return result

    def value(self, node: m.Expr, mask: Array) -> Array:
        """The value for the active work-items, of which there is at least one; other rows are arbitrary."""
        self.step()
        match node:
            case m.Variable():
                return self.variable(node.name, node)
            case m.Const() | m.Argument():
                return np.array([[node.value] * node.number.width], node.number.dtype)
            case m.Operation():
                return self.operation(node, mask)
            case m.Convert():
                operand = self.value(node.operand, mask)
                return convert(operand, node.operand.number, node.number, node.how, mask)
            case m.WorkItem():
                return self.grid.queries[node.query][node.dimension or 0, :, None].astype(node.number.dtype)
            case m.Select():
                return self.select(node, mask)
            case m.Swizzle() | m.Component() if not isinstance(m.vector_of(node), m.Index | m.Member):
                return np.take_along_axis(self.value(m.vector_of(node), mask), self.components(node, mask), 1)
            case m.Compose():
                parts = [self.value(part, mask) for part in node.parts]
                rows = max(map(len, parts))
                return np.hstack([part.repeat(rows // len(part), axis=0) for part in parts])
            case m.AddressOf():
                pointer = self.address(node.place, mask, may_be_end=True)
                self.memory.locate(pointer, 0, mask)
                return pointer
        return self.memory.load(self.address(node, mask), held_as(node), mask)

    def operation(self, node: m.Operation, mask: Array) -> Array:
        if node.name in ("&&", "||"):
            first, second = node.operands
            held = self.test(first, mask)
            if node.name == "&&":
                return self.test(second, held).astype(np.int32)
            return (held | self.test(second, mask & ~held)).astype(np.int32)
        operands = [self.value(operand, mask) for operand in node.operands]
        return apply(node.name, node.number, held_as(node.operands[0]), operands, mask)

    def select(self, node: m.Select, mask: Array) -> Array:
        if node.condition.number.width > 1:
            condition, yes, no = (self.value(part, mask) for part in (node.condition, node.yes, node.no))
            return np.where(condition < 0, yes, no)
        taken = self.test(node.condition, mask)
        others = mask & ~taken
        if not taken.any() or not others.any():
            return self.value(node.yes if taken.any() else node.no, mask)
        return np.where(taken, self.value(node.yes, taken), self.value(node.no, others))

    def components(self, node: m.Expr, mask: Array) -> Array:
        """Which components of the vector under any swizzles and subscripts the node stands for."""
        if isinstance(node, m.Swizzle):
            return self.components(node.vector, mask).take(node.components, axis=1)
        if isinstance(node, m.Component):
            index, width = self.value(node.index, mask).astype(np.int64), node.vector.number.width
            forbid((index < 0) | (index >= width), mask, "index out of bounds")
            return np.take_along_axis(self.components(node.vector, mask), index.clip(0, width - 1), 1)
        return np.arange(node.number.width)[None]

    def address(self, place: m.Expr, mask: Array, may_be_end: bool = False) -> Array:
        """A column of pointers, or one for each component if the place is only part of a vector."""
        if isinstance(place, m.Swizzle | m.Component):
            offsets = self.components(place, mask) * place.number.dtype.itemsize
            return np.asarray(self.address(m.vector_of(place), mask) + offsets)
        if isinstance(place, m.Object):
            return self.memory.pointer_to(place)
        if isinstance(place, m.Member):
            assert isinstance(place.base.type, Record)
            return self.address(place.base, mask) + offsets_of(place.base.type)[place.field]
        assert isinstance(place, m.Index | m.Packed | m.Word)
        array = place.base.type
        base = self.address(place.base, mask) if isinstance(array, ArrayOf) else self.value(place.base, mask)
        index = self.value(place.index, mask).astype(np.int64)
        if isinstance(array, ArrayOf):
            first, end = 0, array.length + may_be_end
        else:
            first, end = -MAX_INDEX * place.index.number.is_signed, MAX_INDEX
        forbid((index < first) | (index >= end), mask, "index out of bounds")
        count = place.number.width if isinstance(place, m.Packed) else 1
        pointer: Array = base + index * (count * size_of(element_of(array)))
        return pointer

    def assign(self, place: m.Expr, value: Array, mask: Array) -> None:
        if isinstance(place, m.Variable):
            self.variables[place.name] = np.where(mask, value, self.variable(place.name, place))
        elif isinstance(vector := m.vector_of(place), m.Variable):
            whole = self.value(vector, mask)
            whole = whole.repeat(self.grid.count // len(whole), axis=0)
            np.put_along_axis(whole, self.components(place, mask), value, 1)
            self.assign(vector, whole, mask)
        else:
            self.memory.store(self.address(place, mask), held_as(place), value, mask)

    def block(self, body: m.Block, mask: Array) -> Array:
        """Runs the statements; returns the work-items that reach their end."""
        for node in body:
            if not np.count_nonzero(mask):
                break
            mask = self.statement(node, mask)
        return mask

    def open(self, target: str) -> Array:
        outer = self.jumped.get(target, self.nobody)
        self.jumped[target] = self.nobody
        return outer

    def close(self, target: str, outer: Array) -> Array:
        arrived, self.jumped[target] = self.jumped[target], outer
        return arrived

    def until(self, target: str, body: m.Block, mask: Array) -> Array:
        """Runs a block whose end is where jumps to `target` arrive."""
        outer = self.open(target)
        return self.block(body, mask) | self.close(target, outer)

    def statement(self, node: m.Statement, mask: Array) -> Array:
        self.step()
        match node:
            case m.Assign() if isinstance(node.place.type, Record):
                target, source = self.address(node.place, mask), self.address(node.value, mask)
                self.memory.copy(target, source, size_of(node.place.type), mask)
            case m.Assign():
                self.assign(node.place, self.value(node.value, mask), mask)
            case m.If():
                taken = self.test(node.condition, mask)
                return self.block(node.body, taken) | self.block(node.otherwise, mask & ~taken)
            case m.Loop():
                return self.loop(node, mask)
            case m.Switch():
                return self.switch(node, mask)
            case m.Labelled():
                return self.until(node.label, node.body, mask)
            case m.Irreducible():
                return self.irreducible(node, mask)
            case m.Jump():
                if node.value:
                    self.assign(m.Variable(node.value.type, RESULT), self.value(node.value, mask), mask)
                self.jumped[node.target] = self.jumped[node.target] | mask
                return self.nobody
            case m.Barrier():
                self.memory.barrier(node, mask)
            case m.Collective():
                self.collective(node, mask)
            case m.Locked():
                self.locked(node, mask)
            case m.Redeem():
                self.redeem(node, mask)
            case m.Atomic():
                pointer, operand = self.address(node.place, mask), self.value(node.value, mask)
                self.memory.combine(node.name, pointer, node.place.number, operand, mask)
            case m.Ticket():
                self.ticket(node, mask)
            case m.Call():
                self.call(node, mask)
            case _:
                raise TypeError(node)
        return mask

    def loop(self, node: m.Loop, mask: Array) -> Array:
        outer, left = self.open("break"), self.nobody
        if node.start:
            self.statement(node.start, mask)
        if node.form == "do":
            mask = self.until("continue", node.body, mask)
        while mask.any():
            staying = self.test(node.condition, mask)
            left = left | mask & ~staying
            mask = self.until("continue", node.body, staying)
            self.block((node.step,) if node.step else (), mask)
        return left | self.close("break", outer)

    def switch(self, node: m.Switch, mask: Array) -> Array:
        selector = self.value(node.selector, mask)
        entries = {
            case.value: mask & (selector == case.value) for case in node.cases if case.value is not None
        }
        unmatched = mask & ~np.logical_or.reduce([self.nobody, *entries.values()])
        outer, running = self.open("break"), self.nobody
        for case in node.cases:
            running = self.block(
                case.body, running | (unmatched if case.value is None else entries[case.value])
            )
        if all(case.value is not None for case in node.cases):
            running = running | unmatched
        return running | self.close("break", outer)

    def irreducible(self, node: m.Irreducible, mask: Array) -> Array:
        skipping, left = self.test(node.skip, mask), self.nobody
        mask = skipping | self.block(node.body, mask & ~skipping)
        while mask.any():
            mask = self.block(node.rest, mask)
            again = self.test(node.again, mask)
            left = left | mask & ~again
            mask = self.block(node.body, again)
        return left

    def ticket(self, node: m.Ticket, mask: Array) -> None:
        issued = self.memory.contents(node.counter)
        if issued[0] + mask.sum() > size_of(node.marks.type):
            raise UndefinedError("tickets run out")
        marks = self.memory.pointer_to(node.marks) + int(issued[0]) + mask.cumsum(0) - 1
        self.memory.store(marks, UCHAR, np.ones((1, 1), np.uint8), mask)
        issued[0] += mask.sum()

    def collective(self, node: m.Collective, mask: Array) -> None:
        operands = [self.value(operand, mask) for operand in node.operands]
        teams = self.grid.groups if node.scope == "work_group" else self.grid.sub_groups
        if node.scope == "work_group" and node.name == "broadcast":
            ids, sizes = np.zeros((3, self.grid.count), np.int64), self.grid.queries["local_size"]
            for dimension, id_ in enumerate(operands[1:]):
                ids[dimension] = id_[:, 0]
            forbid(((ids < 0) | (ids >= sizes)).T, mask, "a broadcast from outside the group")
            operands[1:] = [linear(ids, sizes)[:, None]]
        result = team_functions.call(node.name, teams, operands, mask)
        self.assign(node.result, result.astype(node.result.number.dtype), mask)

    def locked(self, node: m.Locked, mask: Array) -> None:
        memory, lock = self.memory, f"{node.locks.name} as {node.form}"
        words = self.address(m.at(node.locks, m.op("*", node.slot, 2)), mask)
        pair, step = UINT.of_width(2), np.array([lock_step(node.form)], np.uint32)
        state = memory.load(words, pair, mask, ("add", lock))
        forbid(state != state[:, :1] // max(step[0, 0], 1) * step, mask, "a lock that nobody releases")
        memory.combine("add", words, pair, step, mask, lock)
        total, operand = m.at(node.totals, node.slot), self.value(node.value, mask)
        memory.combine(node.name, self.address(total, mask), total.number, operand, mask, lock)
        if node.counter:
            self.draw(node.counter, node.slot, lock, mask)

    def draw(self, counter: m.Object, slot: m.Expr, lock: str, mask: Array) -> None:
        tickets = self.tickets.setdefault(counter.name, np.full((self.grid.count, 1), NO_TICKET))
        forbid(tickets != NO_TICKET, mask, "a ticket is not redeemed")
        count, slots = self.address(m.at(counter, slot), mask), size_of(counter.type) // size_of(UINT)
        items, places, _ = self.memory.locate(count, size_of(UINT), mask)
        earlier = np.tril(places == places.T, -1).sum(1, keepdims=True)
        drawn = self.memory.load(count, UINT, mask, ("add", lock))[items] + earlier
        tickets[items] = drawn * slots + self.value(slot, mask).take(items, axis=0, mode="clip")
        self.memory.combine("add", count, UINT, np.ones((1, 1), np.uint32), mask, lock)

    def redeem(self, node: m.Redeem, mask: Array) -> None:
        tickets = self.tickets.get(node.counter.name, np.full((1, 1), NO_TICKET))
        forbid(tickets == NO_TICKET, mask, "a ticket that was not drawn")
        marks = self.memory.pointer_to(node.marks) + tickets
        self.memory.store(marks, UCHAR, np.ones((1, 1), np.uint8), mask, node.counter.name)
        tickets[mask] = NO_TICKET

    def call(self, node: m.Call, mask: Array) -> None:
        function, caller = self.functions[node.function], self.variables
        pairs = zip(function.parameters, node.arguments, strict=True)
        self.variables = {parameter.name: self.value(argument, mask) for parameter, argument in pairs}
        self.until("return", (*function.body, m.Jump("return", function.result)), mask)
        result, self.variables = self.variables[RESULT], caller
        self.assign(node.result, result, mask)
