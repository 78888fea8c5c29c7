"""Timing that is fair on a noisy machine: contestants take turns, and each round gives a ratio."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import numpy as np

Contestant = Callable[[], object]
ROUNDS = 7
SECONDS_A_TURN = 0.25


@dataclass(frozen=True)
class Within:
    """A contestant with a setting that a real training enters once, and a race once a turn."""

    setting: Callable[[], AbstractContextManager[object]]
    work: Contestant

    def __call__(self) -> object:
        with self.setting():
            return self.work()


def seconds_each(contestant: Contestant) -> float:
    turn = contestant if isinstance(contestant, Within) else Within(nullcontext, contestant)
    with turn.setting():
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < SECONDS_A_TURN:
            turn.work()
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
            f"    {name:<42}{1000 * np.median(theirs):>10,.1f} ms {np.median(ratios):>7.2f}x "
            f"({ratios.min():.1f} to {ratios.max():.1f})",
            flush=True,
        )
