"""Reads the values of options, as people type them."""

import re
from collections.abc import Collection, Iterator, Sequence

from trackapp.errors import InputError


def parse_numbers(text: str, option: str, form: str) -> list[float]:
    """As many numbers as `form` has parts, with commas, colons or spaces between, and perhaps brackets around."""
    try:
        numbers = [float(field) for field in re.split(r"\s*[,:;]\s*|\s+", text.strip("()[] \t"))]
    except ValueError:
        numbers = []
    if len(numbers) != (count := len(re.split("[,:]", form))):
        raise InputError(
            f"{option} must be {'a number' if count == 1 else f'numbers in the form {form}'}, not {text!r}"
        )
    return numbers


def parse_word(text: str, option: str, known: Collection[str]) -> str:
    if (word := text.strip().lower()) not in known:
        raise InputError(f"{option} takes {', '.join(known)}, and not {text!r}")
    return word


def parse_words(text: str, option: str, known: Sequence[str]) -> set[str]:
    """Some of the known words, with commas between, or "none"."""
    return {parse_word(word, option, [*known, "none"]) for word in text.split(",")} - {"none"}


def for_targets(texts: Sequence[str] | None, option: str, ids: Collection[int]) -> Iterator[tuple[int, str]]:
    """Each value, with each target that it is for: N=VALUE is for target N, and a bare VALUE for all."""
    for text in texts or ():
        if not (match := re.fullmatch(r"([0-9]{1,9})=(.*)", text, re.DOTALL)):
            yield from ((id, text) for id in ids)
        elif int(match[1]) in ids:
            yield int(match[1]), match[2]
        else:
            raise InputError(f"{option} names target {match[1]}, but the targets are {', '.join(map(str, ids))}")
