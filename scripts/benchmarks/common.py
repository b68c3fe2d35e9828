"""Inputs, clocks and tables."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.datasets import make_classification


def generated(rows: int, features: int, hard: bool) -> tuple[np.ndarray, np.ndarray]:
    """Standardised clusters with a tenth of the rows in the minority. Hard ones overlap, and have wrong labels."""
    X, y = make_classification(
        rows,
        features,
        n_informative=min(features - 2, 12),
        weights=[0.9],
        class_sep=0.7 if hard else 2.5,
        flip_y=0.03 if hard else 0.0,
        random_state=rows + features,
    )
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def timed(function: Callable[..., Any], *args: Any, budget: float = 0.0) -> tuple[float, Any]:
    """The shortest time of as many calls as start within `budget` seconds (at least one), and the result."""
    times: list[float] = []
    while not times or sum(times) < budget:
        started = perf_counter()
        result = function(*args)
        times.append(perf_counter() - started)
    return min(times), result


def heading(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    texts = [(f"{cell:.3g}" if cell < 1000 else f"{cell:,.0f}") if isinstance(cell, float) else cell for cell in cells]
    print("|", " | ".join(map(str, texts)), "|", flush=True)


def summary(name: str, ratios: list[float]) -> None:
    print(f"{name}: geometric mean {np.exp(np.log(ratios).mean()):.1f}x, lowest {min(ratios):.1f}x")
