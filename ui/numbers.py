"""Numbers that a sentence compares."""


def told_apart(first: float, second: float, style: str = "f") -> tuple[str, str]:
    """Format two numbers with as many digits as it takes to show that they differ."""
    fewest = 1 if style == "%" else 3
    pairs = [(f"{first:.{n}{style}}", f"{second:.{n}{style}}") for n in range(fewest, 9)]
    return next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])


def direction(before: float, after: float, digits: int) -> int:
    """−1, 0 or 1, as a reader who sees that many digits would judge the change."""
    first, second = (float(f"{value:.{digits}f}") for value in (before, after))
    return (second > first) - (second < first)
