"""`imbsvm.fit`: from a comparison to a model."""

import logging
import os
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from imbsvm import metrics
from imbsvm.comparison.api import compare
from imbsvm.comparison.inputs import named_sources
from imbsvm.comparison.jobs import LARGE, Settings, with_protocol
from imbsvm.comparison.outcome import Comparison
from imbsvm.datasets import Encoder
from imbsvm.experiments import Job, Task, run
from imbsvm.experiments.results import Record
from imbsvm.experiments.running.plans import Plan
from imbsvm.experiments.splits import derive_seed
from imbsvm.models.decision import Aim, DecisionRule, expectation
from imbsvm.models.model import Model
from imbsvm.models.scorers import scorer_of
from imbsvm.outputs import single_output
from imbsvm.reports.study import Study
from imbsvm.search import fit_cell
from imbsvm.wording import check_names, counted, option

# Each of these folds' models sees nine tenths of the rows, so its scores are close to those of the final model.
CALIBRATION_FOLDS = 10
CALIBRATION_REPEATS = 3
FOR_REPORTS = ("focus", "ablate", "label_noise", "published")  # the options of `compare` that have no place in a model

log = logging.getLogger(__name__)


def fit(
    data: Any,
    y: Any = None,
    *,
    model: str | os.PathLike[str] | None = None,
    recall: float | None = None,
    cost_ratio: float | None = None,
    **options: Any,
) -> Model:
    """Compare classifiers on one dataset, and make the winner into a model that is ready for use.

    The winner is fitted on all rows with the parameters that were chosen most often. Its probabilities and its
    threshold come from a fresh cross-validation of those parameters.

    Parameters
    ----------
    data, y
        One file, shipped task, data frame or array, as in `compare`.
    model
        The path of a model file to write.
    recall
        Set the threshold so that this share of new positive rows is found.
    cost_ratio
        Set the threshold for the least cost, if a missed positive row costs as much as this many false alarms.
        With neither, it is set for the best value of the metric, or of the G-mean if the metric implies no threshold.
    **options
        The options of `compare` for reading and choosing, such as `target`, `methods`, `metric` and `out`.
    """
    if unsuited := [name for name in FOR_REPORTS if name in options]:
        raise ValueError(f"{option(unsuited[0])} is for a comparison, and not for fitting a model.")
    check_names([metric := options.get("metric", metrics.DEFAULT)], metrics.METRICS, "metric")
    aim = Aim(metric, recall, cost_ratio)
    if (count := len(named_sources(data) or [data])) != 1:
        raise ValueError(f"A model is fitted on one dataset, but {data} holds {count}. Name one file.")
    if model is not None:
        single_output(model, "model")
    found = compare(data, y, **options)
    log.info("\n%s\n", found)
    fitted = _model_of(found, aim, options.get("workers"))
    if model is not None:
        fitted.save(model)
    return fitted


def _model_of(found: Comparison, aim: Aim, workers: int | None) -> Model:
    plans = {plan.entry.key: plan for plan in found.plans}  # the folder may also hold methods that were not asked for
    if not (records := [record for record in found.records if record.key in plans]):
        raise ValueError(f"No method could be fitted. The first failed because {found.failed[0].reason}")
    board = next(iter(Study(records).leaderboards.values()))
    winner, (data,) = board.leader, found.datasets.values()
    plan = plans[winner.key]
    params = plan.grid[winner.best_cell]
    fresh = _fresh_scores(plan, params, len(data.y), workers)
    tested = fresh.fold >= 0
    positive = np.broadcast_to(fresh.y == 1, tested.shape)[tested]
    rule = DecisionRule.fit(positive, fresh.decision[tested], aim, len(fresh.fold))

    encoder = Encoder.of(data.schema).fit(data.X)
    X = encoder.transform(data.X)
    classifier, converged = fit_cell(plan.problem.estimator, params, X, data.y)
    summary = winner.info["data"]
    notes = [*summary["leaks"], *summary["choices"]]
    if not board.beats_chance:
        notes.append("No method was significantly better than chance, so do not rely on this model.")
    if not converged:
        notes.append("The final fit did not converge, so its predictions may be off.")
    if aim.recall and ((known := positive.sum() // len(fresh.fold)) + 1) * (1 - aim.recall) + 1e-9 < 1:
        notes.append(f"{counted(known, 'positive row')} cannot vouch for so high a recall. Go by the expected one.")
    return Model(
        data.schema,
        encoder,
        *scorer_of(classifier, X),
        rule=rule,
        aim=aim,
        method=winner.label,
        params=winner.best_params,
        expected=expectation(fresh.y, fresh.fold, fresh.decision, aim, fresh.protocol.forward),
        notes=notes,
    )


def _fresh_scores(plan: Plan, params: dict[str, Any], rows: int, workers: int | None) -> Record:
    """Out-of-fold scores of one cell on new folds of the first `rows` rows. Any further ones are a test file's."""
    job, task = plan.job, plan.job.task
    groups, time = (None if values is None else values[:rows] for values in (task.groups, task.time))
    small = rows < LARGE
    settings = Settings(
        folds=CALIBRATION_FOLDS if small and time is None else Settings.folds,
        repeats=CALIBRATION_REPEATS if small else 1,
        split_duplicates=job.protocol.split_copies,
    )
    method = replace(
        job.method, estimator=plan.problem.estimator, grid={name: [value] for name, value in params.items()}
    )
    own = Task(task.name, task.X[:rows], task.y[:rows], groups, time)
    fresh = Job("calibration", own, method, preprocess=job.preprocess, seed=derive_seed(job.seed, "calibration"))
    with TemporaryDirectory() as folder:
        done = run([with_protocol(fresh, settings)], folder, workers=0 if small else workers)
    if done.failed:
        raise ValueError(f"The winner, {method.name}, could not be calibrated: {done.failed[0].reason}")
    return done.records[0]
