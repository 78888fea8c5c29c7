"""Timing that is fair on a noisy machine: contestants take turns, and each round gives a ratio."""

import time
from collections.abc import Callable, Mapping

import numpy as np

Contestant = Callable[[], object]
ROUNDS = 7
SECONDS_A_TURN = 0.25


def seconds_each(contestant: Contestant) -> float:
    start, calls = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS_A_TURN:
        contestant()
        calls += 1
    return elapsed / calls


def race(
    title: str, ours: Contestant, peers: Mapping[str, Contestant], rounds: int = ROUNDS
) -> None:
    """Print each peer's time over ours: the median, and the range over rounds."""
    contestants = [ours, *peers.values()]
    for contestant in contestants:
        contestant()
    times = np.array([[seconds_each(one) for one in contestants] for _ in range(rounds)])
    print(f"  {title}: ours {1000 * np.median(times[:, 0]):,.2f} ms")
    for name, theirs in zip(peers, times[:, 1:].T, strict=True):
        ratios = theirs / times[:, 0]
        print(
            f"    {name:<42}{1000 * np.median(theirs):>10,.1f} ms {np.median(ratios):>7.1f}x "
            f"({ratios.min():.1f} to {ratios.max():.1f})",
            flush=True,
        )
