"""The work-items of a launch: their ids, and how they form work-groups and sub-groups."""

from math import prod

import numpy as np

from .arithmetic import Array, UndefinedError
from .model import Launch


class Teams:
    """A division of the work-items into work-groups, or into sub-groups."""

    def __init__(self, noun: str, keys: Array, ranks: Array) -> None:
        self.noun = noun
        self.ids: Array = np.unique(keys, return_inverse=True)[1]
        self.ranks = ranks
        self.sizes = np.bincount(self.ids)
        # The work-item of each team and rank, or -1.
        self.seats = np.full((len(self.sizes), self.sizes.max()), -1)
        self.seats[self.ids, ranks] = np.arange(len(ranks))

    def require_whole(self, mask: Array, what: str) -> None:
        if (np.bincount(self.ids[mask[:, 0]], minlength=len(self.sizes)) % self.sizes).any():
            raise UndefinedError(f"only part of a {self.noun} reaches {what}")


def linear(ids: Array, sizes: Array) -> Array:
    result: Array = ids[0] + sizes[0] * (ids[1] + sizes[1] * ids[2])
    return result


class Grid:
    """Without a local size, each work-item is a group of its own. Sub-groups follow the linear local id."""

    def __init__(self, launch: Launch, sub_group_size: int) -> None:
        size = np.array((*launch.global_size, 1, 1)[:3])[:, None]
        enqueued = np.array((*(launch.local_size or ()), 1, 1, 1)[:3])[:, None]
        offset = np.array((*(launch.offset or ()), 0, 0, 0)[:3])[:, None]
        self.count = prod(launch.global_size)
        ids = np.indices(size[::-1, 0].tolist()).reshape(3, -1)[::-1]
        group_ids, local_ids = np.divmod(ids, enqueued)
        group_counts = -(-size // enqueued)
        local = np.minimum(enqueued, size - group_ids * enqueued)
        self.groups = Teams("group", linear(group_ids, group_counts), linear(local_ids, local))
        sub_group_ids, lanes = np.divmod(self.groups.ranks, sub_group_size)
        self.sub_groups = Teams("sub-group", self.groups.ids * self.count + sub_group_ids, lanes)
        most = enqueued.prod(0, keepdims=True)
        # A row for each dimension, or one row; a column for each work-item, or one for all.
        self.queries: dict[str, Array] = {
            "global_id": ids + offset,
            "local_id": local_ids,
            "group_id": group_ids,
            "global_size": size,
            "local_size": local,
            "enqueued_local_size": enqueued,
            "num_groups": group_counts,
            "global_offset": offset,
            "global_linear_id": linear(ids, size)[None],
            "local_linear_id": self.groups.ranks[None],
            "sub_group_id": sub_group_ids[None],
            "sub_group_local_id": lanes[None],
            "sub_group_size": self.sub_groups.sizes[self.sub_groups.ids][None],
            "max_sub_group_size": np.minimum(most, sub_group_size),
            "num_sub_groups": -(-local.prod(0, keepdims=True) // sub_group_size),
            "enqueued_num_sub_groups": -(-most // sub_group_size),
        }
