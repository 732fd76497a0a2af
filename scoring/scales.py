"""How to read a metric's values: which way is better, how far they reach, and how they are printed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

UNDEFINED = "undefined"


@dataclass(frozen=True)
class Scale:
    """It holds plain values only, so it can be stored, and used where the task is not loaded."""

    lower_is_better: bool = False
    bounds: tuple[float, float] = (0.0, 1.0)
    """The lowest and the highest value there can be. Either may be infinite."""
    decimals: int = 4
    lacking: str = UNDEFINED
    """What is printed for no value. It is not stored."""

    @property
    def sign(self) -> int:
        """What to multiply a value or a difference by, so that more is better."""
        return -1 if self.lower_is_better else 1

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, self.bounds))

    def format(self, value: float | None, *, signed: bool = False) -> str:
        """`signed` is for differences, and writes their + too."""
        if value is None or not math.isfinite(value):
            return self.lacking
        return f"{value:{'+' if signed else ''}z.{self.decimals}f}"

    def to_json(self) -> dict[str, Any]:
        bounds = [bound if math.isfinite(bound) else None for bound in self.bounds]
        return {"lower_is_better": self.lower_is_better, "bounds": bounds, "decimals": self.decimals}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Scale":
        """What is left out takes its default."""
        low, high = stored.get("bounds", cls.bounds)
        bounds = (-math.inf if low is None else low, math.inf if high is None else high)
        return cls(stored.get("lower_is_better", False), bounds, stored.get("decimals", cls.decimals))
