"""Run jobs into a results folder, skipping what it already holds."""

import logging
import platform
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import joblib

from imbsvm.experiments.jobs import Job
from imbsvm.experiments.results import Results, load
from imbsvm.experiments.running.cluster import DaskWorkers
from imbsvm.experiments.running.limits import Needs
from imbsvm.experiments.running.memory import memory_for_one_fit
from imbsvm.experiments.running.plans import Plan, plan_all
from imbsvm.experiments.running.progress import Progress
from imbsvm.experiments.running.scheduler import Scheduler
from imbsvm.experiments.running.workers import LocalWorkers, Workers
from imbsvm.experiments.storage.records import Entry, Outcome, Record
from imbsvm.experiments.storage.store import SCORES, Store
from imbsvm.outputs import explaining_write_errors
from imbsvm.search.predictions import shared_cells
from imbsvm.wording import counted

Check = Callable[[Path, Sequence[Entry]], None]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What one call of `run` came to.

    Attributes
    ----------
    records
        The finished jobs, in the order in which they were given.
    failed
        The other jobs, each with its `reason`.
    reused
        How many of the records were stored already.
    """

    directory: Path
    records: list[Record]
    failed: list[Entry]
    reused: int

    @cached_property
    def results(self) -> Results:
        """Everything in the folder, from earlier runs too."""
        return load(self.directory)


def run(
    jobs: Iterable[Job],
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    reuse: Sequence[str | Path] = (),
) -> Run:
    """Compute the jobs that `out` does not hold yet. A job that fails is logged and returned, and the rest go on.

    Parameters
    ----------
    jobs, out
        What to compute, and the folder for the store and `scores.csv`.
    workers
        The number of processes: by default one per core, fewer if memory is short, and 0 for none but this one.
    scheduler
        The address of a Dask cluster to compute on instead.
    progress
        Is called now and then with the share of the time that has passed, the jobs that have ended, and all jobs.
    reuse
        Other results folders from which finished jobs are copied.
    """
    return run_plans(plan_all(jobs), out, workers=workers, scheduler=scheduler, progress=progress, reuse=reuse)


def run_plans(
    plans: list[Plan],
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    reuse: Sequence[str | Path] = (),
    check: Check | None = None,
) -> Run:
    """As `run`. `check` is called with the folder and the requests before anything is written, and may refuse them."""
    check_workers(workers)
    with recording(plans, out, check) as store:
        for plan in plans:
            _copy_result(plan.entry.key, store, reuse)
        reused = len(gather(plans, store).records)
        compute(plans, store, workers, scheduler, progress)
    return gather(plans, store, reused)


def check_workers(workers: object) -> None:
    if workers is not None and (type(workers) is not int or workers < 0):
        raise ValueError(
            f"The number of workers must be a whole number from 0, not {workers!r}. Leave it out to use every core."
        )


@contextmanager
def recording(plans: list[Plan], out: str | Path, check: Check | None = None) -> Iterator[Store]:
    """Record that the jobs are wanted, and write `scores.csv` when the block ends, however it ends.

    A quick run steps aside into `out/quick` if `out` holds a full one.
    """
    store, quick, started = Store(out), plans[0].entry.quick, datetime.now(UTC)
    if quick and not all(entry.quick for entry in store.entries()):
        store = Store(Path(out, "quick"))
        log.info("%s holds a full run, so the quick one goes to %s.", out, store.directory)
    outputs = store.outputs()
    outputs.check([SCORES])
    if any(str((store.directory / SCORES).resolve()) in plan.entry.files for plan in plans):
        raise ValueError(f"{store.directory / SCORES} is among the data, and would be replaced. Choose another folder.")
    if check:
        check(store.directory, [plan.entry for plan in plans])
    store.drop_abandoned()
    store.request(plan.entry for plan in plans)
    fits = not all(store.has_outcome(plan.entry.key) for plan in plans)

    def write_scores() -> None:
        with explaining_write_errors(store.directory), store.lock():
            outputs.replace({SCORES: load(store.directory).to_csv().encode()})

    def finish() -> None:
        if fits:
            machine = f"{platform.system()} {platform.machine()}, {joblib.cpu_count()} cores"
            times = {"started": started.isoformat(timespec="seconds"), "seconds": time.time() - started.timestamp()}
            store.write_run(times | {"machine": machine, "quick": quick})
        write_scores()

    if fits:
        write_scores()  # after a kill it must not show what has been replaced
    try:
        yield store
    except BaseException:
        with suppress(OSError):
            finish()
        raise
    finish()


def compute(
    plans: list[Plan],
    store: Store,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> None:
    """Compute those of the recorded jobs that have no result. Jobs with one key are computed once."""
    waiting: dict[str, list[Plan]] = {}
    for plan in plans:
        if not store.read_outcome(plan.entry.key):
            waiting.setdefault(plan.entry.key, []).append(plan)
    needs = {same[0]: Needs.of(same[0]) for same in waiting.values()}

    def tick(share: float) -> None:
        if progress:
            progress(share, len(plans) - sum(map(len, waiting.values())), len(plans))

    with closing(_start_workers(needs, workers, scheduler)) as pool:
        if (minutes := sum(plan.seconds for plan in needs) / max(pool.size, 1) / 60) >= 1:
            log.info("This is expected to take about %s.", counted(round(minutes), "minute"))
        for ended, outcome in Scheduler(needs, store, pool).outcomes(tick):
            for plan in waiting.pop(ended.entry.key):
                if not isinstance(outcome, Outcome):
                    log.error("%s failed: %s", plan.entry, outcome)
                    store.write_entry(replace(plan.entry, status="failed", reason=outcome))


def gather(plans: list[Plan], store: Store, reused: int = 0) -> Run:
    """What the store holds of the jobs. One without a result counts as failed."""
    reasons = {entry.key: entry.reason for entry in store.entries() if entry.status == "failed"}
    records, failed = [], []
    for entry in (plan.entry for plan in plans):
        if outcome := store.read_outcome(entry.key):
            records.append(Record.of(entry, outcome))
        else:
            failed.append(replace(entry, status="failed", reason=reasons.get(entry.key, "its process ended early")))
    return Run(store.directory, records, failed, reused)


def compile_for(plans: Iterable[Plan]) -> None:
    """Compile the solver now, so that the workers find it in the cache and do not all write there at once."""
    if any(shared_cells(plan.problem.estimator, plan.grid) for plan in plans):
        from imbsvm.solvers import compile_all

        compile_all()


def _copy_result(key: str, store: Store, others: Sequence[str | Path]) -> None:
    for other in others:
        if not store.has_outcome(key) and (outcome := Store(other).read_outcome(key)):
            store.write_outcome(key, outcome)


def _start_workers(needs: dict[Plan, Needs], count: int | None, scheduler: str | None) -> Workers:
    if scheduler and needs:
        return DaskWorkers(scheduler, {name: digest for plan in needs for name, digest in plan.entry.sources.items()})
    if count == 0:
        return Workers(memory_for_one_fit())
    compile_for(needs)
    return LocalWorkers(count, [need.memory for need in needs.values()])
