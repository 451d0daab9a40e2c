"""The results of the functions that a work-group or a sub-group calls together.

Arrays here have an axis for the teams, one for the ranks in a team, and one for the components.
"""

from typing import Any

import numpy as np

from .arithmetic import COMBINERS, Array, forbid
from .grid import Teams

# These may be called by part of a sub-group, and then see only that part.
VOTES = ("non_uniform_all", "non_uniform_any", "non_uniform_all_equal", "elect")
BALLOT_COUNTS = ("ballot_bit_count", "ballot_inclusive_scan", "ballot_exclusive_scan")
MASKS = {"eq": np.equal, "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal}
BALLOTS = ("ballot", *(f"ballot_{relation}" for relation in MASKS))
PARTIAL = (
    *VOTES,
    *BALLOT_COUNTS,
    *BALLOTS,
    "ballot_find_lsb",
    "ballot_find_msb",
    "ballot_bit_extract",
    "inverse_ballot",
    "broadcast_first",
    "non_uniform_broadcast",
    "shuffle",
)
# Where these name a work-item that does not exist, the program replaces the result by zero.
RELATIVE = {"shuffle_xor": np.bitwise_xor, "shuffle_up": np.subtract, "shuffle_down": np.add}


def identity(operation: str, dtype: np.dtype[Any]) -> Array:
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return np.array({"add": 0, "min": high, "max": low}[operation], dtype)


def require_exact(values: Array, active: Array) -> None:
    """Rejects values whose sum, minimum or maximum could depend on the order."""
    wide = np.where(active, values, 0).astype(np.float64)
    if values.dtype.kind == "f":
        forbid((wide != np.trunc(wide)) | (np.signbit(wide) & (wide == 0)), active, "an inexact reduction")
    most = 2 ** np.finfo(values.dtype).nmant if values.dtype.kind == "f" else np.iinfo(values.dtype).max
    forbid(np.abs(wide).sum(1, keepdims=True) > min(most, 2**62), active, "a reduction overflows")


def fold(name: str, values: Array, active: Array) -> Array:
    kind, _, operation = name.rpartition("_")
    if values.dtype.kind == "f" or (values.dtype.kind == "i" and operation == "add"):
        require_exact(values, active)
    neutral = identity(operation, values.dtype)
    running: Array = COMBINERS[operation].accumulate(np.where(active, values, neutral), 1, values.dtype)
    if kind == "scan_exclusive":
        return np.concatenate([np.full_like(running[:, :1], neutral), running[:, :-1]], axis=1)
    return running[:, -1:] if kind == "reduce" else running


def fetch(values: Array, sources: Array, active: Array, wanted: Array) -> Array:
    """The value that another member of the team holds, for each member in `wanted`."""
    inside = np.clip(sources, 0, active.shape[1] - 1)
    absent = (inside != sources) | ~np.take_along_axis(active, inside, 1)
    forbid(absent, wanted, "a value from a work-item that takes no part")
    return np.take_along_axis(values, inside, 1)


def ballot(name: str, bits: Array, ranks: Array, active: Array) -> Array:
    if name in BALLOTS:
        others = np.arange(bits.shape[1])
        related = MASKS[name[-2:]](others, ranks) if name != "ballot" else np.ones(1, bool)
        chosen = (bits.transpose(0, 2, 1) & related).astype(np.uint64)
        word = (chosen << others.astype(np.uint64)).sum(2, keepdims=True, dtype=np.uint64)
        return np.concatenate([word, np.zeros_like(word)], axis=2).view(np.uint32)
    if name in ("ballot_find_lsb", "ballot_find_msb"):
        forbid(bits.sum(1, keepdims=True) == 0, active, "a search in an empty ballot")
    results: dict[str, Array] = {
        "inverse_ballot": bits,
        "ballot_bit_count": bits.sum(1, keepdims=True),
        "ballot_inclusive_scan": bits.cumsum(1),
        "ballot_exclusive_scan": bits.cumsum(1) - bits,
        "ballot_find_lsb": bits.argmax(1)[:, None],
        "ballot_find_msb": (bits * ranks).max(1, keepdims=True),
    }
    return results[name]


def by_rank(name: str, teams: Teams, operands: list[Array], active: Array) -> Array:
    ranks, first = np.arange(active.shape[1])[None, :, None], active.argmax(1)[:, None]
    if name == "elect":
        return np.asarray(ranks == first)
    values, sizes = operands[0], teams.sizes[:, None, None]
    if len(operands) == 2:
        index = operands[1].astype(np.int64)
        if name in RELATIVE:
            forbid(index >= teams.seats.shape[1], active, "a shuffle beyond the largest sub-group")
            sources = RELATIVE[name](ranks, index)
            exists = (sources >= 0) & (sources < sizes)
            return np.where(exists, fetch(values, sources, active, active & exists), np.zeros_like(values))
        if name == "ballot_bit_extract":
            return fetch((values != 0) & active, index, ranks < sizes, active)
        if name != "shuffle":
            forbid(
                index != np.take_along_axis(index, first, 1), active, "a broadcast from several work-items"
            )
        return fetch(values, index, active, active)
    if name == "broadcast_first":
        return np.take_along_axis(values, first, 1)
    if name == "non_uniform_all_equal":
        return np.asarray(((values == np.take_along_axis(values, first, 1)) | ~active).all(1, keepdims=True))
    if name.endswith("all"):
        return np.asarray(((values != 0) | ~active).all(1, keepdims=True))
    if name.endswith("any"):
        return np.asarray(((values != 0) & active).any(1, keepdims=True))
    if "ballot" in name:
        return ballot(name, (values != 0) & active, ranks, active)
    return fold(name, values, active)


def call(name: str, teams: Teams, operands: list[Array], mask: Array) -> Array:
    """The result for each work-item. A broadcast's second operand is a rank."""
    if name not in PARTIAL:
        teams.require_whole(mask, "a collective function")
    active = mask[teams.seats] & (teams.seats >= 0)[..., None]
    seated = [operand.take(teams.seats, axis=0, mode="clip") for operand in operands]
    results = by_rank(name, teams, seated, active)
    return np.asarray(
        np.broadcast_to(results, (*teams.seats.shape, results.shape[2]))[teams.ids, teams.ranks]
    )
