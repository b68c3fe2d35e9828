"""`imbsvm.compare`."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from imbsvm.comparison.design import EXPERIMENT, Settings, jobs_for
from imbsvm.comparison.entrants import Methods, entrants
from imbsvm.comparison.outcome import Comparison
from imbsvm.comparison.sources import read_sources
from imbsvm.datasets.task import short_form
from imbsvm.experiments import Job, run
from imbsvm.experiments.runner import Progress
from imbsvm.experiments.store import Store
from imbsvm.reports import write_report

log = logging.getLogger(__name__)


def compare(
    data: Any,
    y: Any = None,
    *,
    methods: Methods | None = None,
    grids: Mapping[str, Any] | None = None,
    paper_grids: bool = False,
    folds: int = Settings.folds,
    repeats: int | None = None,
    seed: int = 0,
    split_duplicates: bool = False,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Comparison:
    """Tune and score classifiers on the same folds, by nested cross-validation.

    Parameters
    ----------
    data, y
        An array or data frame with its labels; a data frame that holds them; or one or a list of files, folders,
        shipped tasks and suites.
    methods
        A list, or a dict by name, of: ids of built-in methods ("default" stands for the seven default ones),
        scikit-learn classifiers, "package.module.Class" or "file.py:Name". Each may be a pair `(method, grid)`.
    grids
        Parameter grids by method name.
    paper_grids
        Search the papers' full grids for the papers' methods.
    folds, repeats, seed
        The outer cross-validation, by default run twice, or once from 5,000 rows.
        Fewer folds are used where the minority is too small.
    split_duplicates
        Let copies of a row fall into different folds.
    out
        A folder for `scores.csv`, the report and the fitted results. What it already holds for these datasets is
        not fitted again, and is part of the answer. Without it nothing is kept on disk.
    workers
        Processes: one per core by default, or 0 to compute in this one.
    **reading
        `target`, `positive`, `groups` and the other options of `imbsvm.datasets.inspect`.
    """
    chosen = entrants(methods, grids)
    settings = Settings(folds, repeats, seed, paper_grids, split_duplicates)
    jobs: list[Job] = []
    for source in read_sources(data, y, reading):
        jobs += jobs_for(source, chosen, settings)
        log.info("%s", short_form(jobs[-1].info["data"]))
    if out is not None:
        refuse_other_runs(Path(out), [EXPERIMENT])
    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        done = run(jobs, Path(folder), workers=workers, progress=progress)
        results, names = done.results, {job.task.name for job in jobs}
    records = [record for record in results.records if record.dataset in names]
    scores = results.scores[results.scores["dataset"].isin(names)].reset_index(drop=True)
    return Comparison(records, done.failed, scores, None if out is None else write_report(done.directory))


def refuse_other_runs(out: Path, experiments: Sequence[str]) -> None:
    """A folder has one report, which must not replace that of another kind of run."""
    if others := {entry.experiment for entry in Store(out).entries()}.difference(experiments):
        raise ValueError(f"{out} holds another kind of run ({', '.join(sorted(others))}). Choose another --out.")
