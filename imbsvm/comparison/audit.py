"""The papers' methods under a protocol that never tunes on a row it scores."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path

from imbsvm.comparison.entrants import entrants
from imbsvm.comparison.folders import refuse_other_runs
from imbsvm.comparison.inputs import read_inputs
from imbsvm.comparison.jobs import EXPERIMENT, Settings, jobs_for
from imbsvm.experiments import Job, run
from imbsvm.experiments.results import Entry, Record, requests
from imbsvm.experiments.running.plans import plan_all
from imbsvm.experiments.running.progress import Progress
from imbsvm.experiments.running.runner import run_plans
from imbsvm.reports import check_report, published
from imbsvm.reports.names import CONTROL
from imbsvm.reports.sections.robustness import NOISE
from imbsvm.reports.sections.selection_bias import NESTED, TUNED_ON_ALL

OUTER_FOLDS = 5
NOISE_RATES = (0.0, 0.1, 0.2)


def audit(
    paper_jobs: Sequence[Job],
    tasks: Sequence[str],
    out: Path,
    *,
    noisy: Sequence[str] = (),
    repeats: int = 1,
    reuse: Sequence[Path] = (),
    workers: int | None = None,
    progress: Callable[[], AbstractContextManager[Progress | None]] = nullcontext,
) -> list[Entry]:
    """Run `paper_jobs` as they are and nested, and the default comparison on `tasks`. Returns the jobs that failed.

    On the `noisy` tasks, the papers' methods and the control are compared under label noise.
    """
    refuse_other_runs(
        out,
        requests(out),
        [EXPERIMENT, NOISE, *(name + end for name in published.audited() for end in ("", NESTED, TUNED_ON_ALL))],
    )
    jobs = [*paper_jobs, *(_nested(job, repeats) for job in paper_jobs)]
    for source in read_inputs(tasks, None, None, {}) if tasks else ():
        jobs += jobs_for(source, entrants(None), Settings())
    for source in read_inputs(noisy, None, None, {}) if noisy else ():
        found = jobs_for(source, entrants([*published.audited().values(), CONTROL]), Settings(label_noise=NOISE_RATES))
        jobs += [replace(job, experiment=NOISE) for job in found]
    jobs = [replace(job, info={**job.info, "audit": True}) for job in jobs]
    with progress() as update:
        done = run_plans(plan_all(jobs), out, workers=workers, reuse=reuse, progress=update, check=check_report)
    finished = {(record.experiment, record.dataset, record.method): record for record in done.records}
    fixed = [
        _tuned_on_all(job, record, repeats)
        for job in paper_jobs
        if (record := finished.get((job.experiment, job.task.name, job.method.name)))
    ]
    if not fixed:
        return done.failed
    with progress() as update:
        return done.failed + run(fixed, out, workers=workers, progress=update).failed


def _nested(job: Job, repeats: int) -> Job:
    """The paper's grid, features, inner folds and scoring, with the selection inside each training part."""
    protocol = replace(job.protocol, name="nested", label="nested cross-validation", nested=True)
    protocol = replace(protocol, folds=OUTER_FOLDS, repeats=repeats, split_copies=False)
    return replace(job, experiment=job.experiment + NESTED, protocol=protocol, prune=True)


def _tuned_on_all(job: Job, record: Record, repeats: int) -> Job:
    """The cell that the paper's selection chose, on the folds of the nested run, so that only the selection differs."""
    protocol = replace(job.protocol, label=f"{job.protocol.label}, on the nested folds")
    protocol = replace(protocol, folds=OUTER_FOLDS, repeats=repeats, split_copies=False)
    method = replace(job.method, grid={name: [value] for name, value in record.best_params.items()})
    return replace(job, experiment=job.experiment + TUNED_ON_ALL, method=method, protocol=protocol)
