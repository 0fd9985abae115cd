"""Orders file names by the values of their numbers. What a dot or a dash means is judged from all the names."""

import re
from collections.abc import Sequence
from decimal import Decimal

_WHOLE = r"\d+"
_DECIMAL = r"(?<!\d\.)(?<!\d)\d+\.\d+(?!\.?\d)"  # but not a part of a date such as 2024.1.10


def _has_decimals(names: Sequence[str]) -> bool:
    """Whether `take1.10` comes before `take1.2`. Decimals have one length, or else end in no needless zero."""
    fractions = {number.partition(".")[2] for name in names for number in re.findall(_DECIMAL, name)[-1:]}
    return len({len(fraction) for fraction in fractions}) == 1 or not any(
        fraction.endswith("0") for fraction in fractions - {"0"}
    )


def in_order(names: Sequence[str]) -> list[int]:
    """The names' places, sorted. A dash is a minus in `img_-3`, and in `img-3` if there is also an `img0`."""
    names = [name.casefold() for name in names]
    number = re.compile(f"({_DECIMAL}|{_WHOLE})" if _has_decimals(names) else f"({_WHOLE})")
    parts = [number.split(name) for name in names]
    before_numbers = {(at, text) for split in parts for at, text in enumerate(split[:-1:2])}

    def is_minus(at: int, text: str) -> bool:
        if text == "-":
            return at == 0
        return text.endswith("-") and (text[-2] in "_=-" or (at, text[:-1]) in before_numbers)

    def key(split: list[str]) -> list[tuple[str, Decimal]]:
        pairs = enumerate(zip(split[:-1:2], map(Decimal, split[1::2]), strict=True))
        signed = [
            (text[:-1], value.copy_negate()) if is_minus(at, text) else (text, value) for at, (text, value) in pairs
        ]
        return [*signed, (split[-1], Decimal("-Infinity"))]

    return sorted(range(len(names)), key=lambda place: (key(parts[place]), names[place]))
