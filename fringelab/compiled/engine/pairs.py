"""The problems that a batch of searches is given."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeGuard

import numpy as np

from fringelab.core.goals import Goal
from fringelab.core.space import Label, StateSpace

if TYPE_CHECKING:
    from fringelab.spaces.base import Encoded


@dataclass
class Pairs:
    """Sources and targets that a space has been found to have. `Pairs.of` makes them."""

    space: StateSpace
    # Node numbers, on a space that has them, if each target is one node. Or else, the labels.
    numbers: np.ndarray | None
    labelled: list[tuple[Label, Label | Goal]] | None

    @classmethod
    def of(cls, space: StateSpace, pairs: Iterable[tuple[object, object]]) -> Pairs:
        pairs = list(pairs)
        try:
            ends = [end for source, target in pairs for end in (source, target)]
        except (TypeError, ValueError):
            raise ValueError("pairs must be a list of (source, target)") from None
        if is_encoded(space) and set(map(type, ends)) <= {tuple, int, str}:  # no goals
            return cls(space, space.numbers(ends).reshape(-1, 2), None)
        checked = [space.checked_pair(source, target) for source, target in pairs]
        if not is_encoded(space) or any(type(target) is Goal for _, target in checked):
            return cls(space, None, checked)
        numbers = space.numbers([end for pair in checked for end in pair])
        return cls(space, numbers.reshape(-1, 2), checked)

    @property
    def ends(self) -> list[tuple[Label, Label | Goal]]:
        """Each (source, target), as the space spells them."""
        if self.labelled is None:
            assert is_encoded(self.space) and self.numbers is not None
            labels = self.space.labels(self.numbers.ravel())
            self.labelled = list(zip(labels[::2], labels[1::2], strict=True))
        return self.labelled

    def __len__(self) -> int:
        return len(self.ends if self.numbers is None else self.numbers)

    def __getitem__(self, rows: slice | list[int]) -> Pairs:
        numbers = None if self.numbers is None else self.numbers[rows]
        if self.labelled is None:
            return Pairs(self.space, numbers, None)
        if isinstance(rows, slice):
            return Pairs(self.space, numbers, self.labelled[rows])
        return Pairs(self.space, numbers, [self.labelled[row] for row in rows])


def is_encoded(space: StateSpace) -> TypeGuard[Encoded]:
    return hasattr(space, "rules")
