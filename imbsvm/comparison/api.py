"""`imbsvm.compare`."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from imbsvm import metrics
from imbsvm.comparison.entrants import Ablations, Methods, ablations, entrants, focus_among
from imbsvm.comparison.folders import refuse_other_runs
from imbsvm.comparison.inputs import read_inputs
from imbsvm.comparison.jobs import EXPERIMENT, Settings, check_limits, jobs_for
from imbsvm.comparison.outcome import Comparison
from imbsvm.datasets import short_form
from imbsvm.experiments import results
from imbsvm.experiments.running.plans import plan_all
from imbsvm.experiments.running.progress import Progress
from imbsvm.experiments.running.runner import run_plans
from imbsvm.reports import check_report, write_report
from imbsvm.wording import option

MOST_ACCOUNTS = 10  # shipped tasks that are described as they are read; a file always is

log = logging.getLogger(__name__)


def compare(
    data: Any,
    y: Any = None,
    *,
    methods: Methods | None = None,
    grids: Mapping[str, Any] | None = None,
    paper_grids: bool = False,
    metric: str = metrics.DEFAULT,
    folds: int = Settings.folds,
    repeats: int | None = None,
    seed: int = 0,
    test: Any = None,
    split_duplicates: bool = False,
    tune_on_all: bool = False,
    focus: str | None = None,
    ablate: Ablations = (),
    label_noise: float | Sequence[float] = (),
    published: str | os.PathLike[str] | None = None,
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
        A list, or a dict by name, of: ids of built-in methods ("default" stands for seven, and "all" for all),
        scikit-learn classifiers, "package.module.Class" or "file.py:Name". Each may be a pair `(method, grid)`.
    grids
        Parameter grids by method name.
    paper_grids
        Search the papers' full grids for the papers' methods.
    metric
        The metric that tunes and ranks the methods.
    folds, repeats, seed
        The outer cross-validation, by default run twice, or once from 5,000 rows.
        Fewer folds are used where the minority is too small.
    test
        A file or data frame with the same columns, or a pair `(X, y)`, to score on in place of folds.
    split_duplicates
        Let copies of a row fall into different folds.
    tune_on_all
        Choose parameters on all training rows of a large dataset, and not on a sample.
    focus
        The method that the report is about.
    ablate
        Changes to the focus method, such as `"tau=0"` or `{"tau": 0}`, or a list of them. Each gets a column.
    label_noise
        Shares of the rarer class's training labels to flip. As many labels of the other class are flipped too.
    published
        A table of published scores for the report to set beside ours.
    out
        A folder for `scores.csv`, the report and the fitted results. What it already holds for these datasets is
        not fitted again, and is part of the answer. Without it nothing is kept on disk.
    workers
        Processes: one per core by default, or 0 to compute in this one.
    progress
        A function that is told how far the run is, as in `imbsvm.experiments.run`.
    **reading
        `target`, `positive`, `groups`, `time` and the other options of `imbsvm.datasets.inspect`.
    """
    if published is not None and not Path(published).is_file():
        raise FileNotFoundError(f"There is no file {published}, which {option('published')} names.")
    chosen, changes = entrants(methods, grids), ablations(ablate)
    earlier = [] if out is None else results.requests(Path(out))
    refuse_other_runs(out, earlier, [EXPERIMENT])
    settings = Settings(
        folds=folds,
        repeats=repeats,
        seed=seed,
        metric=metric,
        paper_grids=paper_grids,
        split_duplicates=split_duplicates,
        tune_on_all=tune_on_all,
        label_noise=[label_noise] if isinstance(label_noise, int | float) else list(dict.fromkeys(label_noise)),
        focus=focus_among(chosen, focus, [] if changes else [entry.method for entry in earlier], needed=bool(changes)),
        ablations=changes,
        info={} if published is None else {"published": str(Path(published).resolve())},
    )
    inputs, jobs = read_inputs(data, y, test, reading, earlier), []
    for each in inputs:
        jobs += jobs_for(each, chosen, settings)
        if each.task.files or len(inputs) <= MOST_ACCOUNTS:
            log.info("%s", short_form(jobs[-1].info["data"]))
    plans = plan_all(jobs)
    for each in inputs:
        check_limits(plans, each, chosen)
    with TemporaryDirectory() if out is None else nullcontext(out) as folder:
        done = run_plans(plans, Path(folder), workers=workers, progress=progress, check=check_report)
        found = done.results.current()
    read = {each.task.name: each.reading.dataset for each in inputs}
    return Comparison(
        records=[record for record in found.records if record.dataset in read],
        failed=done.failed,
        scores=found.scores[found.scores["dataset"].isin(list(read))].reset_index(drop=True),
        report=None if out is None else write_report(done.directory),
        datasets=read,
        plans=plans,
    )
