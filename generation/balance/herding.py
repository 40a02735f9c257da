"""Balance by herding: of the choices on offer, take the one that best undoes the imbalance so far."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping

Leanings = Mapping[Hashable, float]
"""How far one choice tips each of some scales. A set is balanced when every scale's sum is zero."""

_FEW = 3  # choices. A scale that has had no more counts nearly in full


class Scales:
    def __init__(self) -> None:
        self._sums: dict[Hashable, float] = defaultdict(float)
        self._loads: dict[Hashable, float] = defaultdict(float)

    def strain(self, leanings: Leanings) -> float:
        """How much the choice adds to the squared sums. Below zero, it brings the scales nearer to balance."""
        return sum((self._sums[scale] + tip / 2) * tip * self._weight(scale) for scale, tip in leanings.items())

    def add(self, leanings: Leanings) -> None:
        for scale, tip in leanings.items():
            self._sums[scale] += tip
            self._loads[scale] += tip * tip

    def _weight(self, scale: Hashable) -> float:
        """The same sum shows more on a scale that few choices have tipped."""
        return math.sqrt(_FEW / (_FEW + self._loads[scale]))
