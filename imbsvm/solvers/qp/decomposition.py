"""Solving without the whole kernel matrix: a working set at a time, with kernel values computed on demand.

Most of the work is to update the gradient of the rows outside the working set, and two things make that cheaper. Rows
far from the margin sleep: they get one update for all that happened meanwhile. And an update may be an estimate, which
blurs the gradient by a known amount. Before the end every row wakes, and those that the blur leaves in doubt are
computed exactly, so the result meets the same conditions as without either.
"""

from typing import NamedTuple

import numpy as np

from imbsvm.solvers.jit import FAR, copy, gather, jit
from imbsvm.solvers.kernels import Kernel
from imbsvm.solvers.qp.dense import optimise
from imbsvm.solvers.qp.problem import Hessian, Point, count_free, interval, is_free, rounding, violation
from imbsvm.solvers.qp.workspace import Workspace, matrix_in
from imbsvm.solvers.selection import smallest

NEW_ROWS = 192  # how many variables at a bound join a working set, at the least
BLOCK_SHARE = 0.08  # what a working set's matrix may cost, as a share of the update that follows it
MAX_SET = 6000  # the largest working set: its matrix takes 275 MiB
MOST_BLUR = 0.1  # in units of the decision value
CLOSE = 0.5  # above this violation a working set is a guess, and not worth solving exactly
GOLDEN = (5**0.5 - 1) / 2  # its multiples, modulo 1, spread evenly
GUESS = 3.0  # the factor by which a guess reduces the violation
TURN = 10.0  # the factor by which a set that holds only some of the free variables reduces the violation
WORST_SHARE = 0.15  # of such a set, the variables that violate most; the others are drawn by lot
GENEROUS = 30.0  # the blur is a bound: until it is this many times the violation, the true error does not mislead
SETTLED = 2.0  # below this violation, which is that of a cold start, the margin is known well enough to let rows sleep
WAKEFUL = 0.02  # rows this near the margin never sleep
ALARM = 8.0  # rows that fell asleep on a guess wake when the violation has fallen by this factor


class Outcome(NamedTuple):
    steps: int
    noise: float  # the rounding level of the gradient
    blur: float  # how far the gradient may be off on rows that are farther than this from the margin


def step_limit(rows: int) -> int:
    """The steps after which a solve is given up, unless the caller sets another limit."""
    return 1_000_000 + 200 * rows


@jit
def _slack(point: Point) -> np.ndarray:
    """How far each variable's gradient is from making it move. It is negative for those that want to."""
    lo, hi, beta, g, biased = point
    total, count, slack = 0.0, 0, np.empty(len(g))
    for k in range(len(g)):
        total += g[k] * is_free(point, k)
        count += is_free(point, k)
    level = 0.0 if not biased else total / count if count else sum(interval(point, 0.0)) / 2
    for k in range(len(g)):
        gap = g[k] - level
        slack[k] = min(gap if beta[k] < hi[k] else FAR, -gap if beta[k] > lo[k] else FAR)
    return slack


@jit
def _working_set(point: Point, new: int, keep_free: bool, tol: float) -> np.ndarray:
    """A mask of the free variables, and of the `new` others that most want to rise or to fall, half of each."""
    lo, hi, beta, g, _ = point
    n = len(g)
    chosen, urge, found, scratch = np.empty(n, np.bool_), np.empty(n), np.empty(n, np.int64), np.empty(n)
    for k in range(n):
        chosen[k] = is_free(point, k) & keep_free
    for sign in (1.0, -1.0):
        for k in range(n):
            movable = (beta[k] < hi[k] if sign > 0 else beta[k] > lo[k]) & ~chosen[k]
            # Ties, as at a cold start, are spread over the rows: neighbours in a file tend to be alike.
            scatter = k * GOLDEN - np.floor(k * GOLDEN)
            urge[k] = sign * g[k] + scatter * (tol / 8) if movable else FAR
        smallest(urge, min(new // 2, n), found, scratch)
        for k in found[: min(new // 2, n)]:
            chosen[k] |= urge[k] < FAR
    return chosen


@jit
def _keep(old: np.ndarray, kept: np.ndarray, new: np.ndarray) -> None:
    """new[:k, :k] = old[kept, kept], for k rising positions, even if both matrices begin at the same address."""
    k, row = len(kept), np.empty(len(kept))
    for turn in range(2 * k):  # first the rows that move towards the start, in order; then the others, from the end
        i = min(turn, 2 * k - 1 - turn)
        if (i * len(new) <= kept[i] * len(old)) == (turn < k):
            gather(row, old[kept[i]], kept)
            copy(new[i, :k], row)


class _Decomposition:
    """A solve in progress."""

    def __init__(self, kernel: Kernel, linear: np.ndarray, point: Point, tol: float, blur: float) -> None:
        n = len(linear)
        self.kernel, self.linear, self.point, self.tol = kernel, linear, point, tol
        self.steps, self.noise, self.blur = 0, 0.0, blur
        self.error = np.full(n, blur)  # the part of the blur that each row has taken since it was last exact
        self.lots = np.random.default_rng(0)
        self.awake, self.asleep = np.arange(n), np.arange(0)
        self.missed = np.zeros(n)  # the change in beta that the sleepers have not seen
        self.rows, self.block = np.arange(0), np.empty((0, 0))  # the latest working set
        self.room, self.work = self.block, Workspace.of(0)  # memory for the next one

    def run(self, limit: int) -> Outcome:
        alarm = np.inf  # the violation at which the sleepers wake
        while True:
            view = self._part(self.awake) if len(self.asleep) else self.point
            worst = violation(view)
            is_over = self.steps >= limit or not worst > max(self.tol, self.noise)
            if len(self.asleep) and (is_over or worst < alarm):
                self._wake()
            elif not is_over:
                if not len(self.asleep) and worst < SETTLED:
                    alarm = worst / ALARM if worst > CLOSE else 0.0
                    view = self._lull(worst)
                self._round(view, worst, limit)
            elif not self._sharpen_doubtful():
                return Outcome(self.steps, self.noise, self.blur)

    def _part(self, rows: np.ndarray) -> Point:
        lo, hi, beta, g, biased = self.point
        return Point(lo[rows], hi[rows], beta[rows], g[rows], biased)

    @property
    def _harmless(self) -> float:
        """The error that a gradient may keep to the end."""
        return max(self.tol / 10, self.noise)

    def _lull(self, worst: float) -> Point:
        """Put the rows to sleep that are too far from the margin to matter soon. Returns the others."""
        far = _slack(self.point) > worst / 2 + WAKEFUL
        if 4 * np.count_nonzero(far) > len(far):
            self.awake, self.asleep = np.flatnonzero(~far), np.flatnonzero(far)
        return self._part(self.awake)

    def _wake(self) -> None:
        self._update(self.asleep, self.missed)
        self.awake, self.asleep, self.missed = np.arange(len(self.linear)), np.arange(0), np.zeros(len(self.linear))

    def _update(self, rows: np.ndarray, change: np.ndarray) -> None:
        if len(rows) and change.any():
            values, error = self.kernel.estimate(change, rows, MOST_BLUR - self.blur)
            self.point.g[rows] += values
            self.error[rows] += error
            self.blur += error

    def _sharpen_doubtful(self) -> bool:
        """Compute the exact gradient of the rows on which the blur could hide a violation, if there are any."""
        rows = np.flatnonzero((self.error > self._harmless) & (_slack(self.point) < 2 * self.blur))
        if len(rows):
            self.point.g[rows] = self.kernel.times_at(self.point.beta, rows) + self.linear[rows]
            self.error[rows] = 0.0
        return len(rows) > 0

    def _round(self, view: Point, worst: float, limit: int) -> None:
        """Choose a working set among the rows that are awake, and solve for it."""
        n, free = len(view.g), count_free(view)
        # A larger set saves rounds. In each, the free variables and about a third of the new ones move.
        new = min(max(NEW_ROWS, free, int((BLOCK_SHARE * (free + NEW_ROWS / 3) * n) ** 0.5)), MAX_SET - free)
        goal = 0.7 * max(self.tol, self.noise)  # below what ties hide
        if new < NEW_ROWS:
            self._gather(self._by_lot(view, max(min(MAX_SET**2 // free, MAX_SET), MAX_SET // 3)))
            self._sharpen_set(max(self._harmless, GENEROUS * worst))
            goal = max(goal, worst / TURN)
        else:
            self._gather(_working_set(view, new, True, self.tol))
            if worst > CLOSE:
                goal = worst / GUESS
            else:
                self._sharpen_set(self._harmless)
        self._solve(goal, limit)

    def _by_lot(self, view: Point, size: int) -> np.ndarray:
        """A mask of `size` variables, for when the free ones are too many for one set and must take turns.

        The worst violators alone would not do: they lie close together, and what suits them upsets the others.
        """
        chosen = _working_set(view, int(WORST_SHARE * size), False, self.tol)
        waiting = np.flatnonzero(~chosen & (_slack(view) <= 0))
        chosen[self.lots.permutation(waiting)[: size - np.count_nonzero(chosen)]] = True
        return chosen

    def _gather(self, mask: np.ndarray) -> None:
        """Make the working set and its matrix from a mask of the rows that are awake."""
        chosen = np.zeros(len(self.linear), bool)
        chosen[self.awake] = mask
        kept = np.flatnonzero(chosen[self.rows])
        chosen[self.rows] = False
        self.rows = np.concatenate([self.rows[kept], np.flatnonzero(chosen)])
        self.room = matrix_in(self.room, len(self.rows), len(self.rows))
        _keep(self.block, kept, self.room)
        self.block = self.kernel.complete(self.rows, self.room, len(kept))

    def _sharpen_set(self, allowed: float) -> None:
        """Compute the exact gradient of the rows in the working set whose error is over `allowed`."""
        beta, rows = self.point.beta, self.rows
        if (blurred := self.error[rows] > allowed).any():
            outside, these = beta.copy(), rows[blurred]
            outside[rows] = 0.0
            inside = (self.block @ beta[rows])[blurred]
            self.point.g[these] = inside + self.kernel.times_at(outside, these) + self.linear[these]
            self.error[these] = 0.0

    def _solve(self, goal: float, limit: int) -> None:
        """Solve for the working set, and bring the other rows that are awake up to date."""
        beta, g, rows = self.point.beta, self.point.g, self.rows
        hessian, part = Hessian.of(self.block), self._part(rows)
        self.work = Workspace.of(len(rows), self.work)
        self.steps += optimise(hessian, part, self.work, goal, limit - self.steps)
        self.blur += self.work.drift[0]
        self.error[rows] += self.work.drift[0]
        self.noise = max(self.noise, rounding(hessian.diagonal, hessian.largest, part.beta))
        change, others = np.zeros(len(beta)), np.zeros(len(beta), bool)
        change[rows], beta[rows], g[rows] = part.beta - beta[rows], part.beta, part.g
        others[self.awake], others[rows] = True, False
        self._update(np.flatnonzero(others), change)
        if len(self.asleep):
            self.missed += change


def minimise(kernel: Kernel, linear: np.ndarray, point: Point, tol: float, limit: int, blur: float = 0.0) -> Outcome:
    """Take a feasible `point` to the least of beta'K beta / 2 + linear'beta. Its gradient may be off by `blur`."""
    if not blur <= MOST_BLUR:
        point.g[:], blur = kernel.times(point.beta[None])[0] + linear, 0.0
    if not kernel.shared:
        return _Decomposition(kernel, linear, point, tol, blur).run(limit)
    hessian = Hessian.of(kernel.matrix, kernel.factor)
    steps = optimise(hessian, point, Workspace.of(len(linear)), tol, limit)
    return Outcome(steps, rounding(hessian.diagonal, hessian.largest, point.beta), blur)
