"""What a job needs, and the refusal of one that is past a limit, before any of its fits."""

from dataclasses import dataclass

from imbsvm.experiments.running.memory import GIB
from imbsvm.experiments.running.plans import Plan
from imbsvm.experiments.running.procedure import training_rows
from imbsvm.search import check_size

BYTES_PER_VALUE = 64  # for an estimator that states no need: room for eight copies of the data


@dataclass(frozen=True)
class Needs:
    memory: int  # peak bytes of one unit
    refusal: str = ""  # why the estimator cannot take a task of this size

    @classmethod
    def of(cls, plan: Plan, features: int | None = None) -> "Needs":
        """`features` is their number after preprocessing, if that differs from the task's."""
        problem = plan.problem
        rows, features = training_rows(plan.job), features or problem.X.shape[1]
        stated = getattr(problem.classifier, "memory_needed", None)
        memory = int(stated(rows, features)) if stated else BYTES_PER_VALUE * rows * features
        try:
            check_size(problem.estimator, plan.grid, rows, features)
        except ValueError as error:
            return cls(memory, str(error))
        return cls(memory)

    def refused(self, name: str, free: float) -> str:
        """Why the method of this name cannot run in `free` bytes, or nothing if it can."""
        if self.refusal or self.memory <= free:
            return self.refusal
        return f"{name} needs about {self.memory / GIB:.1f} GiB of memory, and {free / GIB:.1f} GiB are available."
