"""Numbers as they are shown: with a real minus sign, and never as NaN."""

import math

from nnsim.learning.terms import superscript

NO_NUMBER = "–"


def fixed(value: float, decimals: int = 2) -> str:
    """A set number of decimals, unless the value is too large for that."""
    if not math.isfinite(value):
        return NO_NUMBER
    if abs(value) >= 1e6:
        return significant(value, max(2, decimals))
    return f"{value:z.{decimals}f}".replace("-", "−")


def significant(value: float, digits: int = 3) -> str:
    """That many digits at most, with a power of ten for the very large and very small."""
    if not math.isfinite(value):
        return NO_NUMBER
    if 10**digits <= abs(round(value)) < 1e6:
        return f"{value:.0f}".replace("-", "−")
    mantissa, _, exponent = f"{value:z.{digits}g}".partition("e")
    power = f"×10{superscript(int(exponent))}" if exponent else ""
    return mantissa.replace("-", "−") + power


def fixed_width(value: float) -> str:
    """About three digits, in a width that rarely changes while the value does."""
    if value == 0 or 0.01 <= abs(value) < 10:
        return fixed(value, 3)
    if 0.001 <= abs(value) < 0.01:
        return fixed(value, 4)
    return fixed(value, 1) if 10 <= abs(value) < 1e4 else significant(value, 2)


def compact(value: float) -> str:
    """A short form, for a cell of a matrix. A tiny value is not shown as 0.00, but as
    `significant` writes it."""
    size = abs(value)
    if size == 0 or 0.005 <= size < 9.995:
        return fixed(value)
    if 9.995 <= size < 9999.5:
        return fixed(value, 1 if size < 99.95 else 0)
    return significant(value, 1)


def percent(share: float) -> str:
    """Rounds to 100% only when nothing is wrong."""
    return f"{min(round(100 * share), 100 if share == 1 else 99)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
