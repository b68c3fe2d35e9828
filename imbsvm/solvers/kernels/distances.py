"""Squared Euclidean distances and Gaussians of them, a cache-sized tile at a time."""

from collections.abc import Iterator
from math import factorial, log

import numpy as np

from imbsvm.solvers.jit import bits, from_bits, inner, inner_sums
from imbsvm.solvers.kernels.sparse_rows import sparse_tiles
from imbsvm.solvers.lanes import filled, four_rows, load, panels_of, store_four
from imbsvm.solvers.selection import kth_by_row
from imbsvm.solvers.threads import each, runs

WIDE = 24  # above this many features a matrix product beats direct differences
TILE = 1 << 16  # entries
NEGLIGIBLE = 80.0  # exp(-80) < 1e-34 is taken as 0, which keeps slow subnormal numbers out of later products
LOG2_E = 1 / log(2)
LOWEST = -NEGLIGIBLE * LOG2_E
ROUNDER = 1.5 * 2**52  # adding it rounds a number, and leaves that in the low bits
SERIES = tuple(log(2) ** power / factorial(power) for power in range(1, 13))  # of 2^r - 1, for |r| <= 1/2
CACHED = 32  # panels that stay in the first-level cache


@inner
def _differences(A: np.ndarray, panels: np.ndarray, out: np.ndarray) -> None:
    """Distances from the rows of A to those in the panels."""
    for start in range(0, len(panels), CACHED):
        for first in range(0, len(A), 4):
            h, i, j, k = four_rows(first, len(A))
            for panel in range(start, min(start + CACHED, len(panels))):
                to_h = to_i = to_j = to_k = filled(0.0)
                for f in range(A.shape[1]):
                    b = load(panels, panel, f)
                    w, x, y, z = b - filled(A[h, f]), b - filled(A[i, f]), b - filled(A[j, f]), b - filled(A[k, f])
                    to_h, to_i, to_j, to_k = to_h + w * w, to_i + x * x, to_j + y * y, to_k + z * z
                store_four(out, (h, i, j, k), panel * panels.shape[2], (to_h, to_i, to_j, to_k))


@inner_sums
def _from_products(A: np.ndarray, B: np.ndarray, norms: np.ndarray, out: np.ndarray) -> None:
    """Turn A B' into distances. Where that cancels, as for equal rows, take the differences after all."""
    for i in range(len(A)):
        own, row, close = 0.0, out[i], 0
        for f in range(A.shape[1]):
            own += A[i, f] * A[i, f]
        for k in range(len(row)):
            row[k] = own + norms[k] - 2 * row[k]
            close += row[k] < 1e-3 * own
        for k in range(len(row) if close else 0):
            if row[k] < 1e-3 * own:
                total = 0.0
                for f in range(A.shape[1]):
                    total += (A[i, f] - B[k, f]) * (A[i, f] - B[k, f])
                row[k] = total


@inner
def decay(distances: np.ndarray, powers: np.ndarray) -> None:
    """distances <- 2^(powers * distances), with a negative power per column. Unlike libm's exp, this vectorises."""
    c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12 = SERIES
    for i in range(len(distances)):
        row = distances[i]
        for k in range(len(row)):
            x = powers[k] * row[k]
            shifted = x + ROUNDER
            r = x - (shifted - ROUNDER)
            r2 = r * r
            r4 = r2 * r2
            low = (c1 + r * c2) + r2 * (c3 + r * c4)  # in parts that need not wait for each other
            middle = (c5 + r * c6) + r2 * (c7 + r * c8)
            high = (c9 + r * c10) + r2 * (c11 + r * c12)
            series = 1 + r * (low + r4 * (middle + r4 * high))
            value = from_bits(bits(series) + (bits(shifted) << 52))
            row[k] = value if x > LOWEST else 0.0


def tiles(
    A: np.ndarray, B: np.ndarray, rate: float | np.ndarray | None = None, out: np.ndarray | None = None
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield rows of A and their squared distances to B or, given a rate (one, or one per row of B), exp(-rate D).

    Equal rows are at distance exactly 0. Tiles are views of `out`, or else of one buffer that the next tile overwrites.
    """
    powers = None if rate is None else np.full(len(B), rate * -LOG2_E, dtype=float)
    if isinstance(A, np.ndarray):
        found = _dense_tiles(A, B, out)
    else:
        found = sparse_tiles(A, B, max(16 * TILE // max(len(B), 1), 8), out)  # tall, as each costs SciPy a millisecond
    for rows, tile in found:
        if powers is not None:
            decay(tile, powers)
        yield rows, tile


def _dense_tiles(A: np.ndarray, B: np.ndarray, out: np.ndarray | None) -> Iterator[tuple[slice, np.ndarray]]:
    wide = A.shape[1] > WIDE
    height = max(TILE // max(len(B), 1), 96 if wide else 8)
    buffer = np.empty((min(height, len(A)), len(B))) if out is None else out
    if wide:
        # Products cancel far from the origin. Moving it to a row keeps whole numbers whole, and so ties exact.
        if B[0] @ B[0] > 16 * np.square(B[0] - B[[len(B) // 2, -1]]).sum():
            A, B = A - B[0], B - B[0]
        A, B, norms = np.ascontiguousarray(A), np.ascontiguousarray(B), np.einsum("ij,ij->i", B, B)
    else:
        A, B = np.array(A, float, order="C"), panels_of(np.array(B, float, order="C"), np.arange(len(B)))
    for start in range(0, len(A), height):
        rows = slice(start, min(start + height, len(A)))
        tile = buffer[: rows.stop - start] if out is None else out[rows]
        if wide:
            _from_products(A[rows], B, norms, np.matmul(A[rows], B.T, out=tile))
        else:
            _differences(A[rows], B, tile)
        yield rows, tile


def gaussian(A: np.ndarray, B: np.ndarray, rate: float | np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """exp(-rate ||a - b||^2) for all rows a of A and b of B."""
    out = np.empty((len(A), len(B))) if out is None else out
    each(lambda run: list(tiles(A[run], B, rate, out[run])), runs(len(A), B))
    return out


def kth_distance(B: np.ndarray, k: int, A: np.ndarray | None = None) -> np.ndarray:
    """The distance from each row of A to its k-th nearest in B or, without A, from each row of B to the other rows.

    Duplicates of a row count as other rows, k is capped at the number of candidates, and with none the distance is 0.
    """
    k, A = (k + 1, B) if A is None else (k, A)  # the row itself is the nearest

    def search(run: slice) -> np.ndarray:
        return np.concatenate([kth_by_row(tile, min(k, len(B))) for _, tile in tiles(A[run], B)])

    return np.sqrt(np.concatenate(each(search, runs(len(A), B))))
