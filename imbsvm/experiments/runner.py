"""Run jobs into a results folder, skipping what it already holds."""

import logging
import platform
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import joblib

from imbsvm.experiments.cluster import DaskWorkers
from imbsvm.experiments.jobs import Job
from imbsvm.experiments.planning import Plan, plan
from imbsvm.experiments.records import Entry, Outcome, Record
from imbsvm.experiments.results import Results, load
from imbsvm.experiments.scheduler import Scheduler
from imbsvm.experiments.store import Store
from imbsvm.experiments.workers import LocalWorkers, Workers

Progress = Callable[[float, int, int], None]  # the share of the work done, the jobs ended, and all jobs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """What one call of `run` came to."""

    directory: Path
    records: list[Record]  # in the order of the jobs
    failed: list[Entry]
    reused: int  # how many of the records were in the store already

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
    announced: bool = False,
) -> Run:
    """Compute the jobs that `out` does not hold yet. A job that fails is logged and returned, and the rest go on.

    `workers` is the number of processes: by default one per core, fewer if memory is short, and 0 for none but this
    one. `scheduler` is the address of a Dask cluster to use instead. Finished jobs are copied from the results folders
    in `reuse`. `announced` marks a part of a larger run, whose caller does the `announce` and the `collecting`.
    """
    if workers is not None and (type(workers) is not int or workers < 0):
        raise ValueError(f"The number of workers must be a whole number, not {workers!r}.")
    plans, directory = (_plan_all(jobs), Path(out)) if announced else announce(jobs, out)
    store = Store(directory)
    alike: dict[str, list[Plan]] = {}
    for p in plans:
        alike.setdefault(p.entry.key, []).append(p)
    outcomes = {key: found for key in alike if (found := _find(key, store, reuse))}
    reused = sum(len(alike[key]) for key in outcomes)
    pending = [same[0] for key, same in alike.items() if key not in outcomes]
    failed: list[Entry] = []

    def tick(share: float) -> None:
        if progress:
            progress(share, len(failed) + sum(len(alike[key]) for key in outcomes), len(plans))

    scores = nullcontext() if announced else collecting(directory, plans[0].entry.quick, timed=bool(pending))
    with scores, closing(_start_workers(pending, workers, scheduler)) as pool:
        for ended, outcome in Scheduler(pending, store, pool).outcomes(tick):
            if isinstance(outcome, Outcome):
                outcomes[ended.entry.key] = outcome
                continue
            for p in alike[ended.entry.key]:
                log.error("%s failed: %s", p.entry, outcome)
                failed.append(replace(p.entry, status="failed", reason=outcome))
                store.write_entry(failed[-1])
    records = [Record.of(p.entry, outcomes[p.entry.key]) for p in plans if p.entry.key in outcomes]
    return Run(directory, records, sorted(failed, key=lambda entry: entry.position), reused)


def announce(jobs: Iterable[Job], out: str | Path) -> tuple[list[Plan], Path]:
    """Check the jobs and record that they are wanted, which retires older results under their names.

    Returns their plans and their folder: a quick run steps aside into `out/quick` if `out` holds a full one.
    """
    plans, store = _plan_all(jobs), Store(out)
    holds_full_run = not all(entry.quick for entry in store.entries())
    if holds_full_run and plans[0].entry.quick:
        store = Store(Path(out, "quick"))
        log.info("%s holds a full run, so the quick one goes to %s.", out, store.directory)
    store.check_ours()
    store.drop_abandoned()
    for p in plans:
        store.write_entry(p.entry)
    store.scores.unlink(missing_ok=True)  # after a kill it must not show what has been replaced
    return plans, store.directory


@contextmanager
def collecting(directory: Path, quick: bool, timed: bool) -> Iterator[None]:
    """Write `scores.csv` from the store when the block ends, however it ends. If `timed`, record how long it took."""
    store, started = Store(directory), datetime.now(UTC)

    def collect() -> None:
        if timed:
            machine = f"{platform.system()} {platform.machine()}, {joblib.cpu_count()} cores"
            times = {"started": started.isoformat(timespec="seconds"), "seconds": time.time() - started.timestamp()}
            store.write_run(times | {"machine": machine, "quick": quick})
        with store.lock():
            store.write(store.scores, load(directory).to_csv().encode())

    try:
        yield
    except BaseException:
        with suppress(OSError):
            collect()
        raise
    collect()


def gather(plans: list[Plan], directory: Path, reused: int = 0) -> Run:
    """What the store holds of jobs that other processes were to run. One without a result counts as failed."""
    store = Store(directory)
    reasons = {entry.key: entry.reason for entry in store.entries() if entry.status == "failed"}
    records, failed = [], []
    for p in plans:
        if outcome := store.read_outcome(p.entry.key):
            records.append(Record.of(p.entry, outcome))
        else:
            failed.append(replace(p.entry, status="failed", reason=reasons.get(p.entry.key, "its process ended early")))
    return Run(directory, records, failed, reused)


def compile_for(plans: list[Plan]) -> None:
    """Compile the solver now, so that the workers find it in the cache and do not all write there at once."""
    if any(p.problem.shares_work for p in plans):
        from imbsvm.solvers import compile_all

        compile_all()


def _plan_all(jobs: Iterable[Job]) -> list[Plan]:
    plans = [plan(job, position) for position, job in enumerate(jobs)]
    if not plans:
        raise ValueError("There is nothing to run.")
    if len({p.entry.quick for p in plans}) > 1:
        raise ValueError("Quick and full jobs cannot be part of one run.")
    if repeated := [name for name, count in Counter(str(p.entry) for p in plans).items() if count > 1]:
        raise ValueError(f"Two jobs are both {repeated[0]}. Give each task and method a name of its own.")
    return plans


def _find(key: str, store: Store, others: Sequence[str | Path]) -> Outcome | None:
    if outcome := store.read_outcome(key):
        return outcome
    for other in others:
        if outcome := Store(other).read_outcome(key):
            store.write_outcome(key, outcome)
            return outcome
    return None


def _start_workers(pending: list[Plan], count: int | None, scheduler: str | None) -> Workers:
    if scheduler and pending:
        return DaskWorkers(scheduler, {name: digest for p in pending for name, digest in p.entry.sources.items()})
    if count == 0:
        return Workers()
    compile_for(pending)
    return LocalWorkers(count, [p.problem.memory() for p in pending])
