"""The types of OpenCL C, with their sizes and layouts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

DTYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
SCALARS = {code: name for name, code in DTYPES.items()}
WIDTHS = (2, 3, 4, 8, 16)


@dataclass(frozen=True)
class Number:
    """A scalar, or a vector of `width` scalars."""

    scalar: str
    width: int = 1

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(DTYPES[self.scalar])

    @property
    def name(self) -> str:
        return self.scalar + (str(self.width) if self.width > 1 else "")

    @property
    def bits(self) -> int:
        return 8 * self.dtype.itemsize

    @property
    def is_float(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_signed(self) -> bool:
        return self.dtype.kind == "i"

    @property
    def is_promoted(self) -> bool:
        """Whether C widens this type to int before it computes."""
        return self.width == 1 and self.bits < 32 and not self.is_float

    @property
    def limits(self) -> tuple[int, int]:
        low = -(1 << self.bits - 1) if self.is_signed else 0
        return low, low + (1 << self.bits) - 1

    @property
    def unsigned(self) -> Number:
        return Number(SCALARS[f"u{self.dtype.itemsize}"], self.width)

    @property
    def truth(self) -> Number:
        """The type of a comparison."""
        return INT if self.width == 1 else Number(SCALARS[f"i{self.dtype.itemsize}"], self.width)

    def of_width(self, width: int) -> Number:
        return Number(self.scalar, width)


@dataclass(frozen=True)
class Pointer:
    target: Type
    space: str


@dataclass(frozen=True)
class ArrayOf:
    element: Type
    length: int


@dataclass(frozen=True)
class Record:
    """A struct or a union, whose fields are named m0, m1 and so on."""

    name: str
    fields: tuple[Type, ...]
    union: bool = False
    packed: bool = False


Type = Number | Pointer | ArrayOf | Record

CHAR, UCHAR, SHORT, USHORT = Number("char"), Number("uchar"), Number("short"), Number("ushort")
INT, UINT, LONG, ULONG = Number("int"), Number("uint"), Number("long"), Number("ulong")


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def alignment_of(type_: Type) -> int:
    if isinstance(type_, ArrayOf):
        return alignment_of(type_.element)
    if isinstance(type_, Record):
        return 1 if type_.packed else max(map(alignment_of, type_.fields))
    return size_of(type_)


@cache
def offsets_of(record: Record) -> tuple[int, ...]:
    offsets, end = [], 0
    for field in record.fields:
        offsets.append(0 if record.union else round_up(end, 1 if record.packed else alignment_of(field)))
        end = offsets[-1] + size_of(field)
    return tuple(offsets)


def size_of(type_: Type) -> int:
    if isinstance(type_, Number):
        return type_.dtype.itemsize * (4 if type_.width == 3 else type_.width)
    if isinstance(type_, ArrayOf):
        return type_.length * size_of(type_.element)
    if isinstance(type_, Record):
        ends = (start + size_of(field) for start, field in zip(offsets_of(type_), type_.fields, strict=True))
        return round_up(max(ends), alignment_of(type_))
    return 8


def element_of(type_: Type) -> Type:
    """What indexing an array or a pointer gives."""
    assert isinstance(type_, ArrayOf | Pointer)
    return type_.element if isinstance(type_, ArrayOf) else type_.target


def first_scalar(type_: Type) -> Number:
    """The type of the scalar at the start of an object. A packed struct is seen as bytes."""
    if isinstance(type_, Record) and type_.packed:
        return UCHAR
    if isinstance(type_, Number):
        return type_.of_width(1)
    return first_scalar(type_.fields[0] if isinstance(type_, Record) else element_of(type_))
