"""Balance by herding: of the choices on offer, take the one that best undoes the imbalance so far."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

Leanings = Mapping[Hashable, float]
"""How far one choice tips each of some scales. A set is balanced when every scale's sum is zero."""


class Scales:
    def __init__(self) -> None:
        self._sums: dict[Hashable, float] = defaultdict(float)

    def strain(self, leanings: Leanings) -> float:
        """Above zero if the choice tips the scales further the way that they already lean."""
        return sum(self._sums[scale] * weight for scale, weight in leanings.items())

    def add(self, leanings: Leanings) -> None:
        for scale, weight in leanings.items():
            self._sums[scale] += weight
