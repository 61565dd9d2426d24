"""What either engine returns for a batch of searches."""

import math
from dataclasses import dataclass

import numpy as np

from fringelab.core.counters import Counters
from fringelab.core.events import Events
from fringelab.core.tally import Tally, tally_class
from fringelab.spaces import Cost, Label


@dataclass
class Outcomes:
    """A column for each fact that is known of every search, and more about the last of them."""

    engine: str  # "compiled" or "interpreted"
    tallies: np.ndarray
    own_counters: tuple[str, ...]
    path: list[Label]  # or none
    solutions: list[tuple[int, int, Cost]]  # expansions, nanoseconds and cost
    events: Events | None

    @property
    def status(self) -> np.ndarray:
        """Indices of `STATUSES`."""
        return self.tallies["_status"]

    @property
    def cost(self) -> np.ndarray:
        """Infinite without a path. They are Python's numbers, where floats could lose digits."""
        costs = self.tallies["_cost"]
        if costs.dtype == np.int64 and costs.max(initial=0) > 2**53:
            costs = costs.astype(object)
        return np.where(self.tallies["_solutions"], costs, math.inf)

    @property
    def length(self) -> np.ndarray:
        """The nodes on the path; 0 without one."""
        return self.tallies["_length"]

    @property
    def seconds(self) -> np.ndarray:
        return self.tallies["_nanoseconds"] / 1e9

    @property
    def estimate(self) -> np.ndarray:
        """The heuristic's value at the source."""
        return self.tallies["_estimate"]

    @property
    def counters(self) -> dict[str, np.ndarray]:
        """The standard ones and the loop's own. One that is not known is `MISSING`."""
        return {name: self.tallies[name] for name in (*Counters._fields, *self.own_counters)}

    def tally(self, row: int) -> Tally:
        return tally_class(self.own_counters)(*self.tallies.item(row))
