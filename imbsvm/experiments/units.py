"""The unit of work: a few fits of one job, which a worker computes and the store keeps."""

import hashlib
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import clone

from imbsvm.experiments.protocols import Split
from imbsvm.grid import Grid
from imbsvm.metrics import Counts
from imbsvm.search import predict_grid

UNIT_SECONDS = 1.0  # estimated work at which a unit is closed

Arrays = dict[str, np.ndarray]


class Fit(NamedTuple):
    """Some cells of a grid, to be fitted on one split."""

    split: Split
    cells: Grid
    keep_rows: bool = False  # keep what is said about each test row, not only the numbers of mistakes


class Fitted(NamedTuple):
    """The answer to a `Fit`, by cell."""

    mistakes: np.ndarray  # (cells, 2) false negatives and false positives
    converged: np.ndarray
    failed: np.ndarray
    decision: np.ndarray  # (cells, test rows), or without columns if the rows were not kept
    predicted: np.ndarray
    seconds: float
    error: str  # the first failed cell's


T = TypeVar("T")
Steps = Generator[list[Fit], list[Fitted], T]  # yields waves of independent fits, and is sent their answers


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a worker needs beside the fits. It travels with each unit, so workers need no files."""

    X: Any
    y: np.ndarray
    estimator: Any
    preprocess: Any

    @property
    def final_step(self) -> Any:
        return self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator

    @property
    def shares_work(self) -> bool:
        """Whether the estimator is built on this package's solver."""
        return any(cls.__module__.startswith("imbsvm.") for cls in type(self.final_step).__mro__)

    def cost(self, rows: int, cells: int) -> float:
        """Rough seconds for one `Fit`. It is a formula, not a measurement, so that a rerun cuts the same units."""
        if self.shares_work:
            return 3e-3 + 2e-8 * rows**2 + cells * (3e-5 + 1e-9 * rows**2)
        return cells * (0.05 + 1e-4 * rows)

    def memory(self) -> int:
        """Peak bytes of one unit, as far as the estimator can tell."""
        rows, features = self.X.shape
        needed = getattr(self.final_step, "memory_needed", None)
        return int(needed(rows, features)) if needed else 64 * int(rows * features)

    def parts(self, split: Split) -> tuple[Any, np.ndarray, Any]:
        """Training features, training labels and test features, with the preprocessing fitted on the first two."""
        rows = getattr(self.X, "iloc", self.X)
        X_train, y_train, X_test = rows[split.train], self.y[split.train], rows[split.test]
        if self.preprocess is None:
            return X_train, y_train, X_test
        transformer = clone(self.preprocess)
        return transformer.fit_transform(X_train, y_train), y_train, transformer.transform(X_test)


@dataclass(frozen=True, eq=False)
class Unit:
    problem: Problem
    fits: list[Fit]
    cost: float

    def digest(self) -> str:
        """Names the unit among those of its job."""
        digest = hashlib.sha256()
        for split, cells, keep_rows in self.fits:
            digest.update(repr((len(split.train), len(split.test), cells.codes.shape, keep_rows)).encode())
            for array in (*split, cells.codes):
                digest.update(array.tobytes())
        return digest.hexdigest()[:16]

    def compute(self) -> Arrays:
        """The answers, joined field by field into flat arrays."""
        answers = list(self._answers())
        return {
            name: np.concatenate([np.ravel(value) for value in values])
            for name, values in zip(Fitted._fields, zip(*answers, strict=True), strict=True)
        }

    def unpack(self, arrays: Arrays) -> Iterator[Fitted]:
        """The answers that `compute` joined."""
        cell = value = 0
        for number, fit in enumerate(self.fits):
            shape = (len(fit.cells), len(fit.split.test) if fit.keep_rows else 0)
            cells, values = slice(cell, cell + shape[0]), slice(value, value + shape[0] * shape[1])
            cell, value = cells.stop, values.stop
            yield Fitted(
                arrays["mistakes"].reshape(-1, 2)[cells],
                arrays["converged"][cells],
                arrays["failed"][cells],
                arrays["decision"][values].reshape(shape),
                arrays["predicted"][values].reshape(shape),
                float(arrays["seconds"][number]),
                str(arrays["error"][number]),
            )

    def _answers(self) -> Iterator[Fitted]:
        prepared = None
        for split, cells, keep_rows in self.fits:
            start = time.perf_counter()
            if split is not prepared:
                prepared, parts = split, self.problem.parts(split)
            out = predict_grid(self.problem.estimator, cells, *parts)
            for error in out.errors.values():
                if isinstance(error, MemoryError):  # the machine's fault: the cell must not lose because of it
                    raise error
            counts = Counts.of(self.problem.y[split.test], out.predicted)
            failed = np.zeros(len(cells), bool)
            failed[list(out.errors)] = True
            kept = slice(None if keep_rows else 0)
            yield Fitted(
                np.column_stack([counts.fn, counts.fp]).astype(np.int32),
                out.converged,
                failed,
                out.decision[:, kept].copy(),
                out.predicted[:, kept].copy(),
                time.perf_counter() - start,
                explain(out.errors[min(out.errors)]) if out.errors else "",
            )


def pack(problem: Problem, fits: Sequence[Fit]) -> list[Unit]:
    """Group consecutive fits into units that are worth sending to a worker."""
    costs = [problem.cost(len(fit.split.train), len(fit.cells)) for fit in fits]
    units, start, cost = [], 0, 0.0
    for stop, own in enumerate(costs, 1):
        cost += own
        if stop == len(fits) or cost + costs[stop] > UNIT_SECONDS:
            units.append(Unit(problem, list(fits[start:stop]), cost))
            start, cost = stop, 0.0
    return units


def together(searches: Sequence[Steps[T]]) -> Steps[list[T]]:
    """Advance several generators of waves side by side, joining their waves."""
    values: dict[int, T] = {}
    answers: dict[int, Any] = dict.fromkeys(range(len(searches)))
    while True:
        waves = {}
        for number, answer in answers.items():
            try:
                waves[number] = searches[number].send(answer)
            except StopIteration as stop:
                values[number] = stop.value
        if not waves:
            return [values[number] for number in range(len(searches))]
        fitted = iter((yield [fit for wave in waves.values() for fit in wave]))
        answers = {number: [next(fitted) for _ in wave] for number, wave in waves.items()}


def explain(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
