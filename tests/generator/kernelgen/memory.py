"""The evaluator's memory, which rejects out-of-bounds accesses, reads of undefined bytes and data races."""

from collections import defaultdict
from collections.abc import Hashable
from functools import cache

import numpy as np

from .arithmetic import COMBINERS, Array, UndefinedError
from .datatypes import Number, element_of, first_scalar, round_up, size_of
from .grid import Grid
from .model import Barrier, Object, named
from .races import NOBODY, Access, check_races

# A pointer is an object's number, shifted by this much, plus a byte offset. Number 0 is the null pointer's.
OBJECT_SHIFT = 40
SHARED_SPACES = ("local", "global")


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


class Memory:
    """One heap, with a copy of each private object per work-item and of each local object per group."""

    def __init__(self, objects: list[Object], grid: Grid) -> None:
        self.grid = grid
        objects = named([*(item.storage for item in objects), *objects], Object)
        self.objects = dict(enumerate(objects, 1))
        self.numbers = {item.name: number for number, item in self.objects.items()}
        self.sizes = np.array([0, *(size_of(item.type) for item in objects)])
        self.extents = np.zeros_like(self.sizes)
        self.starts = np.zeros((len(self.sizes), grid.count), np.int64)
        owners = {"private": np.arange(grid.count), "local": grid.groups.ids}
        end = 0
        for number, item in self.objects.items():
            if item.window:
                whole = self.numbers[item.storage.name]
                self.starts[number], self.extents[whole] = self.starts[whole] + item.origin, self.sizes[whole]
            else:
                self.starts[number] = end + self.sizes[number] * owners.get(item.space, 0)
                end = round_up(int(self.starts[number].max() + self.sizes[number]), 8)
        self.heap = np.zeros(end, np.uint8)
        self.defined = np.zeros(end, bool)
        for number, item in self.objects.items():
            if (item.is_buffer or item.initial) and not item.window:
                data = np.tile(initial_contents(item).view(np.uint8), 1 if item.is_buffer else grid.count)
                start = self.starts[number, 0]
                self.heap[start : start + data.size] = data
                self.defined[start : start + data.size] = True
        self.phases = {space: np.zeros((grid.count, 2), np.int64) for space in SHARED_SPACES}
        self.accesses: dict[str, list[Access]] = defaultdict(list)
        self.protocols: dict[Hashable, int] = {}

    def pointer_to(self, item: Object) -> Array:
        return np.array([[self.numbers[item.name] << OBJECT_SHIFT]])

    def contents(self, buffer: Object) -> Array:
        """A buffer up to the last element that the kernel has used, so that a guard page can follow it."""
        number = self.numbers[buffer.name]
        start, used = self.starts[number, 0], max(int(self.extents[number]), 1)
        data = self.heap[start : start + round_up(used, size_of(element_of(buffer.type)))]
        return data.view(first_scalar(buffer.type).dtype)

    def locate(self, pointers: Array, size: int, mask: Array) -> tuple[Array, Array, Array]:
        """The active work-items, the places in the heap that each points to, and the object they lie in."""
        items = mask[:, 0].nonzero()[0]
        pointers = pointers.take(items, axis=0, mode="clip")
        numbers, offsets = pointers[:, 0] >> OBJECT_SHIFT, pointers & (1 << OBJECT_SHIFT) - 1
        ends = offsets.max(1) + size
        if np.count_nonzero((ends > self.sizes[numbers]) | (numbers == 0)):
            raise UndefinedError("access out of bounds")
        for number in distinct(numbers):
            self.extents[number] = max(self.extents[number], ends[numbers == number].max())
        return items, self.starts[numbers, items][:, None] + offsets, numbers

    def access(
        self, pointers: Array, size: int, mask: Array, is_write: bool, protocol: Hashable = None
    ) -> tuple[Array, Array]:
        """The active work-items, and for each a row with the place of every byte in the heap.

        A work-item uses `size` bytes at each of its pointers. Accesses with one `protocol` do not race.
        """
        items, starts, numbers = self.locate(pointers, size, mask)
        user = self.protocols.setdefault(protocol, NOBODY - 1 - len(self.protocols)) if protocol else None
        for number in distinct(numbers):
            storage, rows = self.objects[number].storage, numbers == number
            if storage.space in SHARED_SPACES:
                phases = self.phases[storage.space][items[rows]]
                self.accesses[storage.name].append(
                    Access(starts[rows], size, items[rows], phases, is_write, user)
                )
        return items, (starts[..., None] + np.arange(size)).reshape(len(items), -1)

    def require_defined(self, places: Array) -> None:
        if not self.defined[places].all():
            raise UndefinedError("read of undefined memory")

    def load(self, pointers: Array, type_: Number, mask: Array, protocol: Hashable = None) -> Array:
        """There is one pointer to the whole value, or one for each component."""
        items, places = self.access(pointers, piece_size(pointers, type_), mask, False, protocol)
        self.require_defined(places)
        value = np.zeros((self.grid.count, type_.width), type_.dtype)
        value[items] = self.heap[places].view(type_.dtype)
        return value

    def store(
        self, pointers: Array, type_: Number, value: Array, mask: Array, protocol: Hashable = None
    ) -> None:
        items, places = self.access(pointers, piece_size(pointers, type_), mask, True, protocol)
        self.heap[places] = value.take(items, axis=0, mode="clip").view(np.uint8)
        self.defined[places] = True

    def combine(
        self, name: str, pointer: Array, type_: Number, value: Array, mask: Array, lock: str = ""
    ) -> None:
        """Each work-item in turn updates an aligned integer, atomically or under a lock."""
        items, places = self.access(pointer, piece_size(pointer, type_), mask, True, (name, lock))
        self.require_defined(places)
        step = type_.dtype.itemsize
        operands = value.take(items, axis=0, mode="clip")
        COMBINERS[name].at(self.heap.view(type_.dtype), places[:, ::step] // step, operands)

    def copy(self, target: Array, source: Array, size: int, mask: Array) -> None:
        """Copies a record, padding included, whether or not its bytes are defined."""
        out_of, into = self.access(source, size, mask, False)[1], self.access(target, size, mask, True)[1]
        self.heap[into], self.defined[into] = self.heap[out_of], self.defined[out_of]

    def barrier(self, node: Barrier, mask: Array) -> None:
        is_whole = node.scope == "work_group"
        (self.grid.groups if is_whole else self.grid.sub_groups).require_whole(mask, "a barrier")
        for space in SHARED_SPACES if node.orders_global else ("local",):
            self.phases[space][mask[:, 0]] += (is_whole, 1)

    def check_races(self) -> None:
        for name, accesses in self.accesses.items():
            check_races(accesses, self.grid, self.objects[self.numbers[name]].is_buffer)


def distinct(numbers: Array) -> Array:
    return np.unique(numbers) if np.count_nonzero(numbers != numbers[0]) else numbers[:1]


def piece_size(pointers: Array, type_: Number) -> int:
    return int(type_.dtype.itemsize * type_.width // pointers.shape[1])
