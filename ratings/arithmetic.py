"""Whole numbers from floats, with the results of exact arithmetic."""

from collections.abc import Sequence
from math import floor

# K 15 at 5–1 between equals is exactly 12.5, which floats make 12.499…, so anything this close counts as equal.
TOLERANCE = 1e-9

# 10 ** 300 is still a float, and 1 / (1 + 10 ** 300) is as good as no chance at all.
_LARGEST_EXPONENT = 300


def round_half_up(value: float) -> int:
    return floor(value + 0.5 + TOLERANCE)


def expected_score(own: float, other: float, deviation: float = 400) -> float:
    exponent = (other - own) / deviation
    odds: float = 10.0 ** (exponent if exponent < _LARGEST_EXPONENT else _LARGEST_EXPONENT)
    return 1 / (1 + odds)


def round_to_total(values: Sequence[float], total: int, precedence: Sequence[int]) -> list[int]:
    """Round by the largest-remainder method. Of equal remainders, the lowest `precedence` is rounded up first."""
    wholes = [floor(value + TOLERANCE) for value in values]
    missing = total - sum(wholes)
    if not missing:
        return wholes
    remainders = [value - whole for value, whole in zip(values, wholes, strict=True)]
    cutoff = sorted(remainders)[-missing]
    claims = [
        (remainder <= cutoff + TOLERANCE, precedence[index], index)
        for index, remainder in enumerate(remainders)
        if remainder >= cutoff - TOLERANCE
    ]
    for _, _, index in sorted(claims)[:missing]:
        wholes[index] += 1
    return wholes


def split(total: int, weights: Sequence[float], precedence: Sequence[int]) -> list[int]:
    """Divide `total` into whole parts in proportion to `weights`."""
    if not total % len(weights) and weights.count(weights[0]) == len(weights):
        return [total // len(weights)] * len(weights)
    unit = total / sum(weights)
    return round_to_total([weight * unit for weight in weights], total, precedence)
