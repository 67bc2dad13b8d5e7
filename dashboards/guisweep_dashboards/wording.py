"""Numbers and lists as they read in a sentence."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def trials_span(sizes: Iterable[int]) -> str:
    """Such as "5 trials" or "3 to 5 trials"."""
    ordered = sorted(sizes)
    most = count(ordered[-1], "trial")
    return most if ordered[0] == ordered[-1] else f"{ordered[0]} to {most}"


def listing(items: Iterable[str], limit: int = 8) -> str:
    names = list(dict.fromkeys(items))
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:#.2g}"


def shortened(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 3]}..."


def printable(text: str) -> str:
    """One line, without control characters."""
    return "".join(sign if sign.isprintable() else "\ufffd" for sign in " ".join(text.split()))
