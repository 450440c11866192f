"""The order in which each of many runs visits its training points."""

import numpy as np

from nnsim.learning.arrays import Ints
from nnsim.learning.order import places_of_runs


def visiting_orders(order: str, ids: Ints, seeds: Ints, epoch: int) -> Ints:
    """`visiting_order` for each row of `ids`, with that run's seed."""
    count = ids.shape[1]
    if order == "in-order":
        return np.broadcast_to(np.arange(count), ids.shape)
    if order == "random":
        draws = places_of_runs(np.arange(count), seeds[:, None], epoch)
        return (draws % np.uint64(count)).astype(np.int64)
    return places_of_runs(ids, seeds[:, None], epoch).argsort(axis=1)
