"""OpenCL C's arithmetic in NumPy.

A value has a column per component, and either a row per work-item or one row for all. A mask is one column
of booleans that says which work-items are executing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .datatypes import Number
from .model import COMPARISONS

Array = NDArray[Any]


class UndefinedError(Exception):
    """The program has no single correct result, or takes too long to reach it."""


def forbid(wrong: Array, mask: Array, what: str) -> None:
    if np.count_nonzero(wrong & mask):
        raise UndefinedError(what)


def bits_of(value: Array) -> Array:
    """The bits of each integer along a new last axis, lowest first."""
    unsigned = value.astype(f"u{value.itemsize}")
    result: Array = unsigned[..., None] >> np.arange(8 * value.itemsize, dtype=unsigned.dtype) & 1
    return result


def rotate(value: Array, count: Array) -> Array:
    last = value.dtype.type(8 * value.itemsize - 1)
    result: Array = value << (count & last) | value >> (-count & last)
    return result


def saturated(exact: Array, like: Array) -> Array:
    limits = np.iinfo(like.dtype)
    result: Array = np.clip(exact, limits.min, limits.max)
    return result


# mul_hi and the saturating functions are exact up to 32 bits, and rotate and shuffle for unsigned types.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": lambda a, b=None: -a if b is None else a - b,
    "*": np.multiply,
    "/": np.divide,
    "&": np.bitwise_and,
    "|": np.bitwise_or,
    "^": np.bitwise_xor,
    "~": np.invert,
    "!": np.logical_not,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    "min": np.minimum,
    "max": np.maximum,
    "rotate": rotate,
    "popcount": lambda a: bits_of(a).sum(-1),
    "clz": lambda a: (bits_of(a)[..., ::-1].cumsum(-1) == 0).sum(-1),
    "mul_hi": lambda a, b: a.astype(f"{a.dtype.kind}8") * b >> 8 * a.itemsize,
    "add_sat": lambda a, b: saturated(a.astype(np.int64) + b, a),
    "sub_sat": lambda a, b: saturated(a.astype(np.int64) - b, a),
    "any": lambda a: (a < 0).any(1, keepdims=True),
    "all": lambda a: (a < 0).all(1, keepdims=True),
    "fabs": np.abs,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
    "shuffle": lambda a, b: np.take_along_axis(a, (b % a.shape[1]).astype(np.int64), 1),
}
# Updates of an integer that give one result in any order.
COMBINERS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def divide(name: str, type_: Number, a: Array, b: Array, mask: Array) -> Array:
    forbid(b == 0, mask, "division by zero")
    if type_.is_signed:
        forbid((a == type_.limits[0]) & (b == -1), mask, "division overflows")
    remainder: Array = np.fmod(a, b)
    return remainder if name == "%" else (a - remainder) // b


def shift(name: str, type_: Number, a: Array, b: Array, mask: Array) -> Array:
    count = b & type_.dtype.type(31 if type_.is_promoted else type_.bits - 1)
    if name == "<<" and type_.is_signed:
        forbid(count >= 0, mask, "left shift of a signed value")
    wide = a.astype(np.int32) if type_.is_promoted else a
    result: Array = wide << count if name == "<<" else wide >> count
    return result.astype(type_.dtype, copy=False)


def apply(name: str, result: Number, type_: Number, operands: list[Array], mask: Array) -> Array:
    """An operation on operands of type `type_`."""
    if name in ("/", "%") and not type_.is_float:
        return divide(name, type_, operands[0], operands[1], mask)
    if name in ("<<", ">>"):
        return shift(name, type_, operands[0], operands[1], mask)
    function = FUNCTIONS[name]
    if name in ("+", "-", "*") and type_.is_signed and not type_.is_promoted:
        estimate = function(*(operand.astype(np.float64) for operand in operands))
        forbid(np.abs(estimate) > min(type_.limits[1], 2.0**62), mask, "signed overflow")
    value: Array = function(*operands).astype(result.dtype, copy=False)
    return -value if result.width > 1 and name in COMPARISONS else value


def truncate(value: Array, to: Number, saturate: bool, mask: Array) -> Array:
    whole = np.trunc(value.astype(np.float64))
    low, high = to.limits
    below, above, invalid = whole < float(low), whole >= float(high + 1), np.isnan(whole)
    outside = below | above | invalid
    if not saturate:
        forbid(outside, mask, "conversion out of range")
    result = np.where(outside, 0, whole).astype(to.dtype)
    result[below], result[above] = low, high
    return result


def convert(value: Array, source: Number, to: Number, how: str, mask: Array) -> Array:
    if how == "bits":
        if source.is_float:
            forbid(np.isnan(value), mask, "the bits of a NaN")
        return np.ascontiguousarray(value).view(to.dtype)
    if source.is_float and not to.is_float:
        return truncate(value, to, how == "saturate", mask)
    if how == "saturate":
        low, high = max(source.limits[0], to.limits[0]), min(source.limits[1], to.limits[1])
        value = np.clip(value, source.dtype.type(low), source.dtype.type(high))
    return value.astype(to.dtype)
