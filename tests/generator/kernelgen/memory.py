"""The evaluator's memory, which rejects out-of-bounds accesses, reads of undefined bytes and data races."""

from dataclasses import dataclass
from functools import cache
from math import prod

import numpy as np

from .arithmetic import Array, UndefinedError
from .datatypes import Number, element_of, first_scalar, round_up, size_of
from .model import Launch, Object

# A pointer is an object's number, shifted by this much, plus a byte offset. Number 0 is the null pointer's.
OBJECT_SHIFT = 40
# Stands for the work-item in an atomic access, so that atomics never race with each other.
ATOMIC = -2
ATOMICS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


class Grid:
    """The ids of every work-item of a launch. Without a local size, each is a group of its own."""

    def __init__(self, launch: Launch) -> None:
        size = np.array((*launch.global_size, 1, 1)[:3])[:, None]
        local = np.array((*(launch.local_size or ()), 1, 1, 1)[:3])[:, None]
        offset = np.array((*(launch.offset or ()), 0, 0, 0)[:3])[:, None]
        self.count = prod(launch.global_size)
        self.group_size = prod(launch.local_size or ())
        ids = np.indices(size[::-1, 0].tolist()).reshape(3, -1)[::-1]
        groups = size // local
        self.group: Array = np.ravel_multi_index(tuple(ids // local), groups[:, 0].tolist())
        self.queries: dict[str, Array] = {
            "global_id": ids + offset,
            "local_id": ids % local,
            "group_id": ids // local,
            "global_size": size,
            "local_size": local,
            "num_groups": groups,
            "global_offset": offset,
        }


@cache
def data_pool(scalar: Number) -> Array:
    """Input values: a mixture of small, arbitrary and extreme ones."""
    random, count = np.random.RandomState(1), 4099
    arbitrary = np.frombuffer(random.bytes(count * scalar.dtype.itemsize), scalar.dtype)
    if scalar.is_float:
        small = random.uniform(-8, 8, count).astype(scalar.dtype)
        tiny = np.finfo(scalar.dtype).tiny
        extreme = np.array([0, -0.0, 1, -1, 0.5, 2.5, np.inf, -np.inf, np.nan, tiny / 2], scalar.dtype)
    else:
        small = random.randint(-8 if scalar.is_signed else 0, 24, count).astype(scalar.dtype)
        extreme = np.array([0, 1, *scalar.limits], scalar.dtype)
    kind = random.choice(3, count, p=(0.88, 0.04, 0.08) if scalar.is_float else (0.45, 0.45, 0.1))
    result: Array = np.choose(kind, (small, arbitrary, random.choice(extreme, count)))
    return result


def initial_contents(item: Object) -> Array:
    scalar = first_scalar(item.type)
    count = size_of(item.type) // scalar.dtype.itemsize
    if item.fill is not None:
        return data_pool(scalar).take(np.arange(item.fill, item.fill + count), mode="wrap")
    values = np.zeros(count, scalar.dtype)
    values[: len(item.initial)] = item.initial
    return values


@dataclass
class Access:
    addresses: Array
    items: Array
    phases: Array
    is_write: bool
    is_atomic: bool


class Memory:
    """One heap, with a copy of each private object per work-item and of each local object per group."""

    def __init__(self, objects: list[Object], grid: Grid) -> None:
        self.grid = grid
        self.numbers = {item.name: number for number, item in enumerate(objects, 1)}
        self.sizes = np.array([0, *(size_of(item.type) for item in objects)])
        self.spaces = ["private", *(item.space for item in objects)]
        self.extents = np.zeros_like(self.sizes)
        self.starts = np.zeros((len(self.sizes), grid.count), np.int64)
        owners = {"private": np.arange(grid.count), "local": grid.group}
        ends = [0]
        for number, item in enumerate(objects, 1):
            self.starts[number] = ends[-1] + self.sizes[number] * owners.get(item.space, 0)
            ends.append(round_up(int(self.starts[number].max() + self.sizes[number]), 8))
        self.heap = np.zeros(ends[-1], np.uint8)
        self.defined = np.zeros(ends[-1], np.uint8)
        for item, start in zip(objects, ends, strict=False):
            if item.is_buffer or item.initial:
                data = np.tile(initial_contents(item).view(np.uint8), 1 if item.is_buffer else grid.count)
                self.heap[start : start + data.size] = data
                self.defined[start : start + data.size] = 0xFF
        # How many barriers each work-item has passed that order each kind of shared memory.
        self.phases = {space: np.zeros(grid.count, np.int64) for space in ("local", "global")}
        self.accesses: dict[str, list[Access]] = {"local": [], "global": []}

    def pointer_to(self, item: Object) -> Array:
        return np.array([[self.numbers[item.name] << OBJECT_SHIFT]])

    def contents(self, buffer: Object) -> Array:
        """A buffer up to the last element that the kernel has used, so that a guard page can follow it."""
        number = self.numbers[buffer.name]
        start, used = self.starts[number, 0], max(int(self.extents[number]), 1)
        data = self.heap[start : start + round_up(used, size_of(element_of(buffer.type)))]
        return data.view(first_scalar(buffer.type).dtype)

    def locate(self, pointer: Array, size: int, mask: Array) -> tuple[Array, Array, str]:
        """The active work-items, the place in the heap that each points to, and its address space."""
        items = mask[:, 0].nonzero()[0]
        pointers = pointer[:, 0].take(items, mode="clip")
        numbers, offsets = pointers >> OBJECT_SHIFT, pointers & (1 << OBJECT_SHIFT) - 1
        if np.count_nonzero(offsets + size > self.sizes[numbers]):
            raise UndefinedError("access out of bounds")
        one_object = not np.count_nonzero(numbers != numbers[0])
        for number in numbers[:1] if one_object else np.unique(numbers):
            self.extents[number] = max(self.extents[number], offsets[numbers == number].max() + size)
        return items, self.starts[numbers, items] + offsets, self.spaces[numbers[0]]

    def access(
        self, pointer: Array, type_: Number, mask: Array, is_write: bool, is_atomic: bool = False
    ) -> tuple[Array, Array]:
        """The active work-items, and where their components lie in the heap seen as scalars."""
        step = type_.dtype.itemsize
        items, starts, space = self.locate(pointer, step * type_.width, mask)
        cells = (starts // step)[:, None] + np.arange(type_.width)
        if space in self.accesses:
            phases = self.phases[space][items]
            self.accesses[space].append(Access(cells * step, items, phases, is_write, is_atomic))
        defined = self.defined.view(f"i{step}")
        if is_write and not is_atomic:
            defined[cells] = -1
        elif np.count_nonzero(defined[cells] != -1):
            raise UndefinedError("read of undefined memory")
        return items, cells

    def load(self, pointer: Array, type_: Number, mask: Array) -> Array:
        items, cells = self.access(pointer, type_, mask, is_write=False)
        value = np.zeros((self.grid.count, type_.width), type_.dtype)
        value[items] = self.heap.view(type_.dtype)[cells]
        return value

    def store(self, pointer: Array, type_: Number, value: Array, mask: Array) -> None:
        items, cells = self.access(pointer, type_, mask, is_write=True)
        self.heap.view(type_.dtype)[cells] = value.take(items, axis=0, mode="clip")

    def atomic(self, name: str, pointer: Array, type_: Number, value: Array, mask: Array) -> None:
        items, cells = self.access(pointer, type_, mask, is_write=True, is_atomic=True)
        ATOMICS[name].at(self.heap.view(type_.dtype), cells, value.take(items, axis=0, mode="clip"))

    def copy(self, target: Array, source: Array, size: int, mask: Array) -> None:
        """Copies a record, padding included, between objects that no other work-item writes."""
        into, out_of = (
            self.locate(end, size, mask)[1][:, None] + np.arange(size) for end in (target, source)
        )
        self.heap[into], self.defined[into] = self.heap[out_of], self.defined[out_of]

    def barrier(self, orders_global: bool, mask: Array) -> None:
        if (np.bincount(self.grid.group[mask[:, 0]]) % self.grid.group_size).any():
            raise UndefinedError("only part of a group reaches a barrier")
        self.phases["local"] += mask[:, 0]
        if orders_global:
            self.phases["global"] += mask[:, 0]

    def check_races(self) -> None:
        """A written cell belongs to one group throughout, and to one work-item between two barriers."""
        for accesses in filter(None, self.accesses.values()):
            widths = np.concatenate([np.full(len(a.items), a.addresses.shape[1]) for a in accesses])
            sizes = [a.addresses.size for a in accesses]
            addresses = np.concatenate([a.addresses.ravel() for a in accesses])
            items = np.concatenate([a.items for a in accesses]).repeat(widths)
            phases = np.concatenate([a.phases for a in accesses]).repeat(widths)
            writes = np.repeat([a.is_write for a in accesses], sizes)
            atomics = np.repeat([a.is_atomic for a in accesses], sizes)
            check_owners(addresses, np.where(atomics, ATOMIC, items), writes, phases)
            if accesses is self.accesses["global"]:
                check_owners(addresses, np.where(atomics, ATOMIC, self.grid.group[items]), writes, 0 * phases)


def check_owners(addresses: Array, users: Array, writes: Array, phases: Array) -> None:
    """Rejects a cell that one user writes and another accesses in the same phase."""
    keys = np.unique(phases << OBJECT_SHIFT | addresses, return_inverse=True)[1]
    owners = np.full(len(keys), -1)
    owners[keys[writes]] = users[writes]
    if ((owners[keys] != -1) & (owners[keys] != users)).any():
        raise UndefinedError("data race")
