"""How much of a run's time has passed."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from imbsvm.experiments.running.plans import Plan

Progress = Callable[[float, int, int], None]  # is told the share of the time that has passed, jobs ended, and all jobs

TRUST_SECONDS = 30.0  # of estimated work, after which a measured speed counts as much as the assumed one


class Forecast:
    """The estimates of a run's jobs, corrected by what each method has really taken on this machine."""

    def __init__(self, plans: Iterable[Plan]) -> None:
        self._open = {plan: plan.seconds for plan in plans}  # the estimated seconds that each job has left
        self._left: dict[str, float] = defaultdict(float)  # their sum, by method
        for plan, seconds in self._open.items():
            self._left[plan.entry.method] += seconds
        self._measured: dict[str, float] = defaultdict(float)
        self._estimated: dict[str, float] = defaultdict(float)

    def unit_done(self, plan: Plan, estimated: float, measured: float | None) -> None:
        """`measured` is None for a unit that an earlier run stored."""
        self._advance(plan, min(estimated, self._open[plan] - 0.1 * plan.seconds))  # an open job is never quite done
        if measured is not None:
            self._measured[plan.entry.method] += measured
            self._estimated[plan.entry.method] += estimated

    def job_ended(self, plan: Plan) -> None:
        self._advance(plan, self._open[plan])

    def _advance(self, plan: Plan, seconds: float) -> None:
        self._open[plan] -= seconds
        self._left[plan.entry.method] -= seconds

    def share(self) -> float:
        """The share of the whole time that has passed. A method that has not run yet goes by the others' speed."""
        spent = sum(self._measured.values())
        machine = _rate(spent, sum(self._estimated.values()), assumed=1)
        rates = {method: _rate(seconds, self._estimated[method], machine) for method, seconds in self._measured.items()}
        left = sum(round(seconds, 6) * rates.get(method, machine) for method, seconds in self._left.items())
        return spent and spent / (spent + left)


def _rate(measured: float, estimated: float, assumed: float) -> float:
    """Real seconds per estimated second."""
    return (measured + assumed * TRUST_SECONDS) / (estimated + TRUST_SECONDS)
