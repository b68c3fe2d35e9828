"""Keep the workers busy with the units of many jobs, longest job first, and store each answer as it arrives."""

import heapq
import logging
import platform
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version

import cloudpickle

from imbsvm.experiments.planning import Plan
from imbsvm.experiments.procedure import perform
from imbsvm.experiments.records import Outcome
from imbsvm.experiments.store import Store
from imbsvm.experiments.units import Arrays, Fitted, Unit, explain, pack
from imbsvm.experiments.workers import WorkerDied, Workers
from imbsvm.grid import Grid

ATTEMPTS = 3  # at a unit whose worker dies
TICK_SECONDS = 1.0  # longest silence towards `tick`
LIBRARIES = ("imbsvm", "numpy", "scipy", "scikit-learn", "imbalanced-learn", "numba", "pandas")

log = logging.getLogger(__name__)


class _Active:
    """A job under way: its current wave of units, and tallies of all that it has been answered."""

    def __init__(self, plan: Plan, rank: int) -> None:
        self.plan, self.rank = plan, rank
        self.steps = perform(plan.job, plan.problem, Grid.of(plan.job.method.grid))
        self.memory = plan.problem.memory()
        self.wave: list[list[Fitted]] | None = None
        self.awaited = 0
        self.stored: list[str] = []
        self.cost = 0.0
        self.seconds = {False: 0.0, True: 0.0}  # by whether the fits are scored ones
        self.counts = Counter(dict.fromkeys(("fits", "unconverged", "unconverged_evaluation", "failed_fits"), 0))
        self.first_error = ""
        self.ended = False

    def take(self, number: int, unit: Unit, arrays: Arrays) -> None:
        assert self.wave is not None
        self.wave[number] = list(unit.unpack(arrays))
        self.cost += unit.cost
        for fit, fitted in zip(unit.fits, self.wave[number], strict=True):
            unconverged = int((~fitted.converged & ~fitted.failed).sum())
            self.seconds[fit.keep_rows] += fitted.seconds
            self.counts.update(
                fits=len(fit.cells),
                unconverged=unconverged,
                unconverged_evaluation=unconverged * fit.keep_rows,
                failed_fits=int(fitted.failed.sum()),
            )


@dataclass(order=True)
class _Ticket:
    priority: tuple[int, int]  # the job's rank and the unit's place in its wave
    job: _Active = field(compare=False)
    unit: Unit = field(compare=False)
    name: str = field(compare=False)
    attempts: int = field(default=0, compare=False)


class Scheduler:
    def __init__(self, plans: list[Plan], store: Store, workers: Workers) -> None:
        self._store, self._workers = store, workers
        self._plans = sorted(plans, key=lambda plan: -plan.cost)
        self._waiting = deque(enumerate(self._plans))
        self._active: dict[Plan, _Active] = {}
        self._ready: list[_Ticket] = []
        self._running: dict[Future[Arrays | str], _Ticket] = {}
        self._ended: deque[tuple[Plan, Outcome | str]] = deque()
        self._spent: dict[str, tuple[float, float]] = {}  # by method: seconds measured, and estimated for the same

    def outcomes(self, tick: Callable[[float], None]) -> Iterator[tuple[Plan, Outcome | str]]:
        """Each job as it ends, with its outcome or the reason why it failed. `tick` is told the share of work done."""
        while self._waiting or self._active:
            self._fill()
            done, _ = wait(self._running, TICK_SECONDS, FIRST_COMPLETED)
            for future in done:
                self._receive(self._running.pop(future), future)
            while self._ended:
                yield self._ended.popleft()
            tick(self._share_done())

    def _fill(self) -> None:
        """Start units until the workers or the memory are taken up. A job begins only when no unit is ready."""
        while len(self._running) < self._workers.size and (self._ready or self._waiting):
            if not self._ready:
                rank, plan = self._waiting.popleft()
                self._begin(plan, rank)
                continue
            ticket = self._ready[0]
            taken = sum(running.job.memory for running in self._running.values())
            if self._running and taken + ticket.job.memory > self._workers.memory:
                return
            heapq.heappop(self._ready)
            try:
                payload = cloudpickle.dumps(ticket.unit)
            except Exception as error:
                self._end(ticket.job, f"it cannot be sent to a worker ({explain(error)})")
            else:
                self._running[self._workers.submit(payload)] = ticket

    def _begin(self, plan: Plan, rank: int) -> None:
        job = self._active[plan] = _Active(plan, rank)
        if job.memory > self._workers.memory:
            needed, free = job.memory / 2**30, max(0, self._workers.memory) / 2**30
            self._end(job, f"it needs about {needed:.1f} GiB of memory, and {free:.1f} GiB are available")
        else:
            self._advance(job)

    def _advance(self, job: _Active) -> None:
        """Hand the job its answers and queue its next wave, going on for as long as the store has the units."""
        while not job.awaited:
            answers = [fitted for unit in job.wave or () for fitted in unit]
            job.first_error = job.first_error or next((fitted.error for fitted in answers if fitted.error), "")
            try:
                fits = next(job.steps) if job.wave is None else job.steps.send(answers)
            except StopIteration as stop:
                seconds = {"selection_seconds": job.seconds[False], "evaluation_seconds": job.seconds[True]}
                about = seconds | job.counts | {"first_error": job.first_error, "versions": _versions()}
                return self._end(job, Outcome(**stop.value | about))
            except Exception as error:
                return self._end(job, str(error) if isinstance(error, ValueError) else explain(error))
            units = pack(job.plan.problem, fits)
            job.wave = [[] for _ in units]
            for number, unit in enumerate(units):
                name = f"{job.plan.entry.key}-{unit.digest()}"
                job.stored.append(name)
                if arrays := self._store.read_unit(name):
                    job.take(number, unit, arrays)
                else:
                    job.awaited += 1
                    heapq.heappush(self._ready, _Ticket((job.rank, number), job, unit, name))

    def _receive(self, ticket: _Ticket, future: Future[Arrays | str]) -> None:
        job = ticket.job
        if job.ended:
            return
        try:
            answer = future.result()
        except WorkerDied:
            ticket.attempts += 1
            if ticket.attempts == ATTEMPTS:
                return self._end(job, f"its worker died {ATTEMPTS} times (killed, crashed or out of memory)")
            log.warning("A worker died during %s. Its unit of work starts again on another.", job.plan.entry)
            return heapq.heappush(self._ready, ticket)
        if isinstance(answer, str):
            return self._end(job, answer)
        if not answer["failed"].any():
            self._store.write_unit(ticket.name, answer)
        measured, estimated = self._spent.get(job.plan.entry.method, (0.0, 0.0))
        self._spent[job.plan.entry.method] = (measured + answer["seconds"].sum(), estimated + ticket.unit.cost)
        job.take(ticket.priority[1], ticket.unit, answer)
        job.awaited -= 1
        self._advance(job)

    def _end(self, job: _Active, outcome: Outcome | str) -> None:
        if isinstance(outcome, Outcome):
            self._store.write_outcome(job.plan.entry.key, outcome)
            self._store.drop_units(job.stored)
        else:
            self._ready = sorted(ticket for ticket in self._ready if ticket.job is not job)
        job.ended = True
        del self._active[job.plan]
        self._ended.append((job.plan, outcome))

    def _share_done(self) -> float:
        """Time spent against time to come, with each method's estimates corrected by what it has really taken."""
        left = [(plan, plan.cost) for _, plan in self._waiting]
        left += [(plan, max(plan.cost - job.cost, 0.02 * plan.cost)) for plan, job in self._active.items()]
        rates = {method: measured / estimated for method, (measured, estimated) in self._spent.items()}
        spent = sum(measured for measured, _ in self._spent.values())
        return spent and float(spent / (spent + sum(cost * rates.get(plan.entry.method, 1) for plan, cost in left)))


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES}
