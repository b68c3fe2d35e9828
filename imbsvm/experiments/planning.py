"""Check a job and work out its key, before anything is fitted."""

import json
import time
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from imbsvm.experiments import procedure
from imbsvm.experiments.fingerprint import Fingerprint, file_digest
from imbsvm.experiments.jobs import Job
from imbsvm.experiments.records import Entry
from imbsvm.experiments.selection import PRUNE_FROM
from imbsvm.experiments.units import Problem
from imbsvm.grid import Grid


@dataclass(frozen=True, eq=False)
class Plan:
    job: Job
    entry: Entry
    problem: Problem
    cost: float


def plan(job: Job, position: int) -> Plan:
    """Jobs that would compute the same get the same key, whatever their names."""
    method, problem = job.method, procedure.problem_of(job)
    grid = Grid.of(method.grid)
    parts = [{name: list(part[name]) for name in sorted(part)} for part in ParameterGrid(method.grid).param_grid]
    known = problem.estimator.get_params()
    for name in grid.names:
        if name.partition("__")[0] not in known:
            raise ValueError(f"{method.name} has no parameter {name!r}. Its parameters are {', '.join(known)}.")

    fingerprint = Fingerprint(procedure.__name__)
    models = fingerprint.describe((problem.estimator, problem.preprocess, parts))
    splits = asdict(job.protocol) | {"name": None, "label": None}
    pruned = job.prune and len(grid) >= PRUNE_FROM
    kind, file = type(problem.final_step), job.task.file
    entry = Entry(
        experiment=job.experiment,
        dataset=job.task.name,
        method=method.name,
        label=method.label or method.name,
        reconstructed=bool(getattr(kind, "reconstructed", False)),
        estimator=f"{kind.__module__}.{kind.__qualname__}",
        params=_plain(known),
        grid=_plain(parts),
        protocol=job.protocol,
        seed=job.seed,
        quick=job.quick,
        swept=_plain(dict(job.swept)),
        info=_plain(dict(job.info)),
        checksum=job.task.checksum,
        preprocessing="" if job.preprocess is None else _key_of(job.preprocess),
        sources=fingerprint.sources() | ({str(file.resolve()): file_digest(file)} if file else {}),
        key=fingerprint.key(models, job.task.checksum, splits, job.seed, pruned),
        requested=time.time(),
        position=position,
    )
    return Plan(job, entry, problem, procedure.estimate_cost(job, problem, grid))


def _key_of(value: Any) -> str:
    fingerprint = Fingerprint()
    return fingerprint.key(fingerprint.describe(value))


def _plain(value: Any) -> Any:
    """The value as it will be read back from JSON."""
    return json.loads(json.dumps(value, default=lambda v: v.item() if isinstance(v, np.generic) else repr(v)))
