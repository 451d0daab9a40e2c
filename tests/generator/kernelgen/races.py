"""Finds data races among the accesses to one object in local or global memory."""

from dataclasses import dataclass

import numpy as np

from .arithmetic import Array, UndefinedError
from .grid import Grid

# Above any address in the evaluator's heap.
PHASE_SHIFT = 32
NOBODY = -1


@dataclass
class Access:
    """Each of `items` uses `size` bytes at each address in its row."""

    addresses: Array
    size: int
    items: Array
    phases: Array  # how many barriers of its group, and how many of any kind, each has passed
    is_write: bool
    # Updates that give one result in any order have the same number, which is below NOBODY.
    protocol: int | None


def check_races(accesses: list[Access], grid: Grid, is_global: bool) -> None:
    """A written byte belongs to one group throughout, and to one sub-group between two barriers of the group.

    Between two barriers of any kind it belongs to one work-item.
    """
    if not any(access.is_write for access in accesses):
        return
    first = accesses[0].addresses[0, 0]
    unit = np.gcd.reduce(np.concatenate([np.append(a.addresses - first, a.size) for a in accesses]))
    cells = [a.addresses[..., None] + np.arange(0, a.size, unit) for a in accesses]
    addresses, sizes = np.concatenate([part.ravel() for part in cells]), [part.size for part in cells]
    repeats = np.concatenate([np.full(len(part), part[0].size) for part in cells])
    items = np.concatenate([a.items for a in accesses]).repeat(repeats)
    phases, steps = np.concatenate([a.phases for a in accesses]).repeat(repeats, axis=0).T
    writes = np.repeat([a.is_write for a in accesses], sizes)
    protocols = np.repeat([a.protocol or 0 for a in accesses], sizes)
    levels = [(grid.sub_groups.ids[items], phases), (items, phases * (steps.max() + 1) + steps)]
    if is_global:
        levels.append((grid.groups.ids[items], 0 * phases))
    for owner_ids, periods in levels:
        keys = np.unique(periods << PHASE_SHIFT | addresses, return_inverse=True)[1]
        users = np.where(protocols, protocols, owner_ids)
        owners = np.full(len(keys), NOBODY)
        owners[keys[writes]] = users[writes]
        if ((owners[keys] != NOBODY) & (owners[keys] != users)).any():
            raise UndefinedError("data race")
