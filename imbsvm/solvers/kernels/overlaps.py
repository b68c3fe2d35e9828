"""A B' for two sparse matrices of bumps. Most entries are faint, and a product of two faint ones is nothing."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from imbsvm.solvers.blocked import gram, product
from imbsvm.solvers.jit import bits, inner, jit, spend

LEVELS, HALVINGS = 14, 3  # an entry's level counts the steps, of so many halvings each, by which it lies below 1
REACH = LEVELS * HALVINGS * np.log(2)  # entries and products below exp(-REACH), which is 2e-13, are left out
STRIP = 512  # rows
CROWDED = 1 / 20  # a bump that joins over this share of all pairs of rows is quicker in a dense product


class _Rows(NamedTuple):
    """A CSR matrix."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, A: sparse.csr_array) -> "_Rows":
        return cls(A.indptr.astype(np.int64), A.indices.astype(np.int32, copy=False), A.data)


def overlaps(A: sparse.csr_array, B: sparse.csr_array) -> np.ndarray:
    """A B' for entries between 0 and 1. It is exactly symmetric if B is A."""
    left, right = _Rows.of(A), _Rows.of(B)
    counts = _count(right, np.zeros((A.shape[1], LEVELS), np.int64))
    own = counts if B is A else _count(left, np.zeros_like(counts))
    crowded = (own * counts.cumsum(axis=1)[:, ::-1]).sum(axis=1) > CROWDED * A.shape[0] * B.shape[0]
    if crowded.any():
        dense = A[:, np.flatnonzero(crowded)].toarray()
        total = gram(dense) if B is A else product(dense, B[:, np.flatnonzero(crowded)].toarray().T)
    else:
        total = np.zeros((A.shape[0], B.shape[0]))
    _add_spread(total, left, right, np.append(0, (counts * ~crowded[:, None]).cumsum()), crowded, B is A)
    if B is A:
        _symmetrise(total)
    return total


@inner
def _level(value: float) -> int:
    return min(max(1022 - (bits(value) >> 52), 0) // HALVINGS, LEVELS - 1)


@jit
def _count(A: _Rows, counts: np.ndarray) -> np.ndarray:
    """Add up the entries by column and level."""
    for p in range(A.starts[-1]):
        counts[A.columns[p], _level(A.values[p])] += 1
    return counts


@jit
def _add_spread(total: np.ndarray, A: _Rows, B: _Rows, starts: np.ndarray, crowded: np.ndarray, half: bool) -> None:
    """Add the products of the columns that are not crowded. `starts` places B's entries by column and level.

    With `half`, a product is added twice where the entry of A is the brighter, and not at all where that of B is.
    """
    rows, values, filled, meter = np.empty(starts[-1], np.uint32), np.empty(starts[-1]), starts.copy(), np.zeros(1)
    for k in range(len(B.starts) - 1):
        for p in range(B.starts[k], B.starts[k + 1]):
            if not crowded[B.columns[p]]:
                place = B.columns[p] * LEVELS + _level(B.values[p])
                rows[filled[place]], values[filled[place]] = k, B.values[p]
                filled[place] += 1
    for i in range(len(total)):
        target, work = total[i], 0.0
        for p in range(A.starts[i], A.starts[i + 1]):
            value, first, level = A.values[p], A.columns[p] * LEVELS, _level(A.values[p])
            if half and 2 * level >= LEVELS:
                continue
            stop = np.uint64(starts[first + LEVELS - level])
            start = np.uint64(starts[first + level] if half else starts[first])
            fainter = np.uint64(starts[first + level + 1]) if half else stop
            for q in range(start, fainter):
                target[rows[q]] += value * values[q]
            for q in range(fainter, stop):
                target[rows[q]] += 2 * value * values[q]
            work += float(stop - start)
        spend(meter, work)


@inner
def _symmetrise(K: np.ndarray) -> None:
    """K <- (K + K') / 2, a strip at a time to stay in the cache."""
    for top in range(0, len(K), STRIP):
        for k in range(min(top + STRIP, len(K))):
            for i in range(max(top, k), min(top + STRIP, len(K))):
                K[i, k] = K[k, i] = (K[i, k] + K[k, i]) / 2
