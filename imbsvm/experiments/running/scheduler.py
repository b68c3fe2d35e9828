"""Keep the workers busy with the units of many jobs, longest job first, and store each answer as it arrives."""

import heapq
import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

import cloudpickle

from imbsvm.archive import Arrays
from imbsvm.experiments.fingerprint import explain
from imbsvm.experiments.running.interrupts import remembering_signals
from imbsvm.experiments.running.limits import Needs
from imbsvm.experiments.running.plans import Plan
from imbsvm.experiments.running.procedure import perform
from imbsvm.experiments.running.progress import Forecast
from imbsvm.experiments.running.units import Answer, Unit, pack
from imbsvm.experiments.running.workers import WorkerDied, Workers
from imbsvm.experiments.storage.records import Outcome
from imbsvm.experiments.storage.store import Store
from imbsvm.experiments.storage.versions import installed

ATTEMPTS = 3  # at a unit whose worker dies
TICK_SECONDS = 1.0  # longest silence towards `tick`

log = logging.getLogger(__name__)


class _Active:
    """A job under way: its current wave of units, and tallies of all that it has been answered."""

    def __init__(self, plan: Plan, rank: int, memory: int) -> None:
        self.plan, self.rank, self.memory = plan, rank, memory
        self.steps = perform(plan.job, plan.problem, plan.grid)
        self.wave: list[list[Answer]] | None = None
        self.awaited = 0
        self.stored: list[str] = []
        self.seconds = {"selection_seconds": 0.0, "evaluation_seconds": 0.0}
        self.counts = Counter(dict.fromkeys(("fits", "unconverged", "unconverged_evaluation", "failed_fits"), 0))
        self.first_error = ""
        self.ended = False

    def take(self, number: int, unit: Unit, arrays: Arrays) -> None:
        assert self.wave is not None
        self.wave[number] = list(unit.unpack(arrays))
        for (splits, cells, scored), answer in zip(unit.requests, self.wave[number], strict=True):
            self.seconds["evaluation_seconds" if scored else "selection_seconds"] += answer.seconds
            self.counts.update(
                fits=len(splits) * len(cells),
                unconverged=int(answer.unconverged.sum()),
                unconverged_evaluation=int(answer.unconverged.sum()) * scored,
                failed_fits=int(answer.failed.sum()),
            )


@dataclass(order=True)
class _Ticket:
    priority: tuple[int, int]  # the job's rank and the unit's place in its wave
    job: _Active = field(compare=False)
    unit: Unit = field(compare=False)
    name: str = field(compare=False)
    attempts: int = field(default=0, compare=False)


class Scheduler:
    def __init__(self, needs: Mapping[Plan, Needs], store: Store, workers: Workers) -> None:
        self._needs, self._store, self._workers = needs, store, workers
        self._waiting = deque(enumerate(sorted(needs, key=lambda plan: -plan.seconds)))
        self._ready: list[_Ticket] = []
        self._running: dict[Future[Arrays | str], _Ticket] = {}
        self._ended: deque[tuple[Plan, Outcome | str]] = deque()
        self._forecast = Forecast(needs)

    def outcomes(self, tick: Callable[[float], None]) -> Iterator[tuple[Plan, Outcome | str]]:
        """Each job as it ends, with its outcome or the reason why it failed. `tick` is told the share of work done."""
        with remembering_signals() as check_signals:
            while self._waiting or self._ready or self._running:
                self._workers.refresh()
                self._fill()
                done, _ = wait(self._running, TICK_SECONDS, FIRST_COMPLETED)
                check_signals()
                for future in done:
                    self._receive(self._running.pop(future), future)
                check_signals()
                while self._ended:
                    yield self._ended.popleft()
                tick(self._forecast.share())

    def _fill(self) -> None:
        """Start units until the workers or the memory are taken up. A job begins only when no unit is ready."""
        while len(self._running) < self._workers.size and (self._ready or self._waiting):
            if not self._ready:
                rank, plan = self._waiting.popleft()
                self._begin(_Active(plan, rank, self._needs[plan].memory))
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

    def _begin(self, job: _Active) -> None:
        if refusal := self._needs[job.plan].refused(job.plan.entry.method, self._workers.memory_for_one):
            self._end(job, refusal)
        else:
            self._advance(job)

    def _advance(self, job: _Active) -> None:
        """Hand the job its answers and queue its next wave, going on for as long as the store has the units."""
        while not job.awaited:
            answers = [answer for unit in job.wave or () for answer in unit]
            job.first_error = job.first_error or next((answer.error for answer in answers if answer.error), "")
            try:
                requests = next(job.steps) if job.wave is None else job.steps.send(answers)
            except StopIteration as stop:
                about = {**job.seconds, **job.counts, "first_error": job.first_error, "versions": installed()}
                return self._end(job, Outcome(**stop.value | about))
            except Exception as error:
                return self._end(job, str(error) if isinstance(error, ValueError) else explain(error))
            units = pack(job.plan.problem, requests)
            job.wave = [[] for _ in units]
            for number, unit in enumerate(units):
                name = f"{job.plan.entry.key}-{unit.digest()}"
                job.stored.append(name)
                if arrays := self._store.read_unit(name):
                    job.take(number, unit, arrays)
                    self._forecast.unit_done(job.plan, unit.seconds, None)
                else:
                    job.awaited += 1
                    heapq.heappush(self._ready, _Ticket((job.rank, number), job, unit, name))

    def _receive(self, ticket: _Ticket, future: Future[Arrays | str]) -> None:
        job = ticket.job
        if job.ended:
            return
        try:
            arrays = future.result()
        except WorkerDied:
            ticket.attempts += 1
            if ticket.attempts == ATTEMPTS:
                return self._end(job, f"its worker died {ATTEMPTS} times (killed, crashed or out of memory)")
            log.warning("A worker died during %s. Its unit of work starts again on another.", job.plan.entry)
            return heapq.heappush(self._ready, ticket)
        if isinstance(arrays, str):
            return self._end(job, arrays)
        if not arrays["failed"].any():
            self._store.write_unit(ticket.name, arrays)
        self._forecast.unit_done(job.plan, ticket.unit.seconds, float(arrays["seconds"].sum()))
        job.take(ticket.priority[1], ticket.unit, arrays)
        job.awaited -= 1
        self._advance(job)

    def _end(self, job: _Active, outcome: Outcome | str) -> None:
        if isinstance(outcome, Outcome):
            self._store.write_outcome(job.plan.entry.key, outcome)
            self._store.drop_units(job.stored)
        else:
            self._ready = sorted(ticket for ticket in self._ready if ticket.job is not job)
        job.ended = True
        self._forecast.job_ended(job.plan)
        self._ended.append((job.plan, outcome))
