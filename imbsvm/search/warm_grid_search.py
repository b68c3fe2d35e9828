"""`GridSearchCV`, with the work shared between cells."""

import warnings
from time import perf_counter
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning
from sklearn.model_selection import GridSearchCV, check_cv
from sklearn.utils import indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import column_or_1d

from imbsvm.grid import UNSET, Grid
from imbsvm.search.predictions import shares_work, split_grid
from imbsvm.search.scoring import Scorer
from imbsvm.search.trials import Bench, Split, Trial
from imbsvm.solvers import compile_all

MOST_DECISIONS = 1 << 24  # cells x rows in one piece of work: 128 MiB


class WarmGridSearchCV(GridSearchCV):
    """A replacement for `GridSearchCV` on classifiers, with the same cell order, results and methods.

    For this package's estimators, alone or at the end of a `Pipeline`, it computes weights and kernels once and starts
    each cell from a neighbour's solution. Other estimators are fitted cell by cell, as are all of them if a scorer is a
    plain function, which may look inside the model.

    Parameters
    ----------
    scoring : str, scorer, list, dict or None, default "g_mean"
        What `GridSearchCV` takes, or "g_mean", "f_measure", "sensitivity" or "specificity". For these four the positive
        class is the rarer one in all of y.
    pooled : bool, default False
        Score each cell once, on the predictions of all test folds together. `cv_results_` then has that one split.
        Without it, a test fold that lacks a class is an error.
    estimator, param_grid, cv, n_jobs, refit, verbose, error_score, return_train_score
        As in `GridSearchCV`.

    `cv_results_` has one more column, "converged". Times of cells that were fitted together are shared out equally.
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        cv: Any = None,
        scoring: Any = "g_mean",
        pooled: bool = False,
        n_jobs: int | None = None,
        refit: Any = True,
        verbose: int = 0,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator, self.param_grid, self.cv, self.scoring, self.pooled = estimator, param_grid, cv, scoring, pooled
        self.n_jobs, self.refit, self.verbose = n_jobs, refit, verbose
        self.error_score, self.return_train_score = error_score, return_train_score

    def fit(self, X: Any, y: Any = None, groups: Any = None, **fit_params: Any) -> Self:
        """Score every cell, then refit the best on all rows. Ties go to the first cell."""
        X, y, groups = indexable(X, column_or_1d(y, warn=True), groups)
        check_classification_targets(y)
        grid, scorers = Grid.of(self.param_grid), self._scorers(y)
        splits = self._splits(X, y, groups)
        sides = ("test", "train") if self.return_train_score else ("test",)
        bench = Bench(self.estimator, X, y, scorers, sides, fit_params)

        shared = (
            shares_work(self.estimator, grid) and not fit_params and not any(s.needs_model for s in scorers.values())
        )
        workers = effective_n_jobs(self.n_jobs)
        if shared and workers > 1:
            compile_all()
        rounds = [splits] if self.pooled else [[split] for split in splits]
        pieces = split_grid(self.estimator, grid, len(y))
        if (
            shared
        ):  # each piece repeats the work of its fold, so have only as many as the workers and the memory ask for
            count = max(-(-workers // len(rounds)), len(grid) * len(y) // MOST_DECISIONS + 1)
            runs = np.array_split(np.arange(len(pieces)), min(count, len(pieces)))
            pieces = [np.concatenate([pieces[i] for i in run]) for run in runs]
        work = [(number, piece) for number in range(len(rounds)) for piece in pieces]
        try_cells = delayed(bench.together if shared else bench.one_by_one)
        trials = Parallel(self.n_jobs, verbose=self.verbose)(try_cells(grid.take(p), rounds[r]) for r, p in work)

        self.n_splits_ = len(splits)
        self.cv_results_ = self._tabulate(grid, len(rounds), work, trials)
        self.scorer_ = {name: s.score for name, s in scorers.items()} if self.multimetric_ else scorers["score"].score
        if self.refit or not self.multimetric_:
            self._choose()
        if self.refit:
            started = perf_counter()
            best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
            self.best_estimator_ = best.fit(X, y, **fit_params)
            self.refit_time_ = perf_counter() - started
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_
        return self

    def _scorers(self, y: np.ndarray) -> dict[str, Scorer]:
        self.multimetric_ = isinstance(self.scoring, list | tuple | set | dict)
        if not self.multimetric_:
            return {"score": Scorer.of(self.scoring, self.estimator, y)}
        named = self.scoring if isinstance(self.scoring, dict) else {name: name for name in self.scoring}
        if self.refit and not callable(self.refit) and self.refit not in named:
            raise ValueError(f"With several scorers, refit must be False, a function or one of {', '.join(named)}.")
        return {name: Scorer.of(scoring, self.estimator, y) for name, scoring in named.items()}

    def _splits(self, X: Any, y: np.ndarray, groups: Any) -> list[Split]:
        classes, codes = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("A search needs rows of two classes, but y has one class or none.")
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "The least populated class"
            )  # harmless if pooled, and else an error below
            rows = np.arange(len(y))
            splits = [(rows[a], rows[b]) for a, b in check_cv(self.cv, y, classifier=True).split(X, y, groups)]
        if not splits:
            raise ValueError("cv gave no splits. If it is a generator, it may have been used up: pass a list.")
        tests = [np.concatenate([test for _, test in splits])] if self.pooled else [test for _, test in splits]
        for side, parts, way_out in (
            ("training part", [train for train, _ in splits], "Each class needs rows in at least two folds."),
            ("test fold", tests, "Use fewer folds, or pooled=True to score all folds' predictions together."),
        ):
            for part in parts:
                if not (counts := np.bincount(codes[part], minlength=len(classes))).all():
                    raise ValueError(f"A {side} has no row of class {classes[counts.argmin()]}. {way_out}")
        return splits

    def _tabulate(
        self, grid: Grid, rounds: int, work: list[tuple[int, np.ndarray]], trials: list[Trial]
    ) -> dict[str, Any]:
        def gathered(parts: list[np.ndarray]) -> np.ndarray:
            table = np.empty((len(grid), rounds), parts[0].dtype)
            for (number, piece), part in zip(work, parts, strict=True):
                table[piece, number] = part
            return table

        failed = gathered([np.isin(np.arange(len(trial.converged)), list(trial.errors)) for trial in trials])
        converged = gathered([trial.converged for trial in trials])
        self._complain([error for trial in trials for error in trial.errors.values()], failed, converged)

        results: dict[str, Any] = {}
        for name in ("fit_time", "score_time"):
            times = gathered([getattr(trial, name) for trial in trials])
            results[f"mean_{name}"], results[f"std_{name}"] = times.mean(axis=1), times.std(axis=1)
        for name, values, codes in zip(grid.names, grid.values, grid.codes.T, strict=True):
            numeric = all(isinstance(value, int | float | np.number | np.bool_) for value in values)
            candidates = np.array(values) if numeric else np.fromiter(values, object)
            results[f"param_{name}"] = np.ma.MaskedArray(candidates[codes], mask=codes == UNSET)
        results["params"] = list(grid)
        for side, metric in trials[0].scores:
            scores, key = gathered([trial.scores[side, metric] for trial in trials]), f"{side}_{metric}"
            if failed.any():
                scores[failed] = self.error_score
            results |= {f"split{number}_{key}": column for number, column in enumerate(scores.T)}
            results[f"mean_{key}"], results[f"std_{key}"] = scores.mean(axis=1), scores.std(axis=1)
            if side == "test":
                losses = np.nan_to_num(-results[f"mean_{key}"], nan=np.inf)
                results[f"rank_{key}"] = (np.sort(losses).searchsorted(losses) + 1).astype(np.int32)
        results["converged"] = (converged & ~failed).all(axis=1)
        return results

    def _complain(self, errors: list[Exception], failed: np.ndarray, converged: np.ndarray) -> None:
        if errors and (self.error_score == "raise" or failed.any(axis=1).all()):
            raise errors[0]
        if errors:
            message = (
                f"{len(errors)} of {failed.size} fits failed and score {self.error_score}. The first: {errors[0]!r}"
            )
            warnings.warn(message, FitFailedWarning, stacklevel=4)
        if count := (~converged & ~failed).sum():
            message = f"{count} of {failed.size} fits did not converge: see cv_results_['converged']."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _choose(self) -> None:
        if callable(self.refit):
            self.best_index_ = self.refit(self.cv_results_)
        else:
            metric = self.refit if self.multimetric_ else "score"
            self.best_index_ = int(self.cv_results_[f"rank_test_{metric}"].argmin())
            self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]
        self.best_params_ = self.cv_results_["params"][self.best_index_]
