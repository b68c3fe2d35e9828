"""The jobs of a comparison. Whatever would make them fail or mislead is found here, before anything is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from imbsvm import metrics
from imbsvm.comparison.entrants import Entrant
from imbsvm.comparison.inputs import Input
from imbsvm.comparison.recipe import recipe
from imbsvm.datasets import encoded_width, preprocessing
from imbsvm.experiments import Job, Method, Protocol, Task
from imbsvm.experiments.config.methods import ablated
from imbsvm.experiments.running.limits import Needs
from imbsvm.experiments.running.memory import memory_for_one_fit
from imbsvm.experiments.running.plans import Plan
from imbsvm.experiments.splits import Splitter, settled
from imbsvm.reports.study import COMPARE as EXPERIMENT
from imbsvm.wording import check_names, counted, option

SELECTION_FOLDS = (3, 2)  # the first that the data allows
FEWEST_TO_FIT = 2  # rows of each class in any training part
LEAST_HISTORY = 0.1  # the share of the earlier rows that must be left once a period's own groups are taken out
LARGE = 5000  # rows from which the draw of the folds matters little, and time much
TUNING_ROWS = 5000  # a larger training part is tuned on a sample of this size
TUNING_MINORITY = 250  # or on one that is large enough to hold this many rows of the rarer class


@dataclass(frozen=True)
class Settings:
    """The options of `compare` that shape its jobs."""

    folds: int = 5
    repeats: int | None = None
    seed: int = 0
    metric: str = metrics.DEFAULT
    paper_grids: bool = False
    split_duplicates: bool = False
    tune_on_all: bool = False
    label_noise: Sequence[float] = ()
    focus: str = ""
    ablations: Sequence[Mapping[str, Any]] = ()
    info: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_names([self.metric], metrics.METRICS, "metric")


def jobs_for(source: Input, entrants: Sequence[Entrant], settings: Settings) -> list[Job]:
    """A job per entrant, ablation and level of noise. Their `info` holds the summary of the data and of its splits."""
    data, summary = source.reading.dataset, source.reading.summary()
    template = Job(EXPERIMENT, source.task, Method("", None), preprocess=preprocessing(data), seed=settings.seed)
    template = with_protocol(template, settings)
    summary["choices"] = [*summary["choices"], *source.choices, *_choices(source.task, template)]
    summary["leaks"] = [*summary["leaks"], *source.leaks]
    summary["notes"] = [*summary["notes"], *_cautions(template, settings)]
    jobs = []
    for entrant in entrants:
        method, focused = entrant.method(data, settings.paper_grids), entrant.name == settings.focus
        variants = [ablated(method, change) for change in settings.ablations if focused]
        for variant, level in product([method, *variants], settings.label_noise or [0.0]):
            info = {**settings.info, "data": summary, "recipe": recipe(source.code, entrant, method, variant)}
            info |= {"focus": settings.focus} if settings.focus else {}
            info |= {} if variant is method else {"ablation_of": method.name}
            swept = {"label_noise": float(level)} if settings.label_noise else {}
            # The focus's sensitivity surfaces need the score of every cell.
            jobs.append(replace(template, method=variant, prune=not focused, info=info, label_noise=level, swept=swept))
    return jobs


def check_limits(plans: Sequence[Plan], source: Input, entrants: Sequence[Entrant]) -> None:
    """Refuse the comparison of this input if one of its methods cannot take it, and name those that can."""
    data, limit = source.reading.dataset, memory_for_one_fit()
    width = encoded_width(data)
    needs = {plan.entry.method: Needs.of(plan, width) for plan in plans if plan.entry.dataset == source.task.name}
    large = {name: reason for name, need in needs.items() if (reason := need.refused(name, limit))}
    if large:
        fitting = ",".join(entrant.reference or entrant.name for entrant in entrants if entrant.name not in large)
        raise ValueError(
            f"{source.task.name} ({len(source.task.y):,} rows, {width} encoded features) is too large for "
            f"{', '.join(large)}. {' '.join(large.values())} "
            f"{'These fit:' if fitting else 'Try'} {option('methods', fitting or 'rifsvm,logistic,boosting,forest')}"
        )


def with_protocol(job: Job, settings: Settings) -> Job:
    """Nested cross-validation with as many of the asked-for folds as the data allows."""
    rows, rare = len(job.task.y), int(np.bincount(job.task.y).min())
    sample = max(TUNING_ROWS, -(-TUNING_MINORITY * rows // rare))
    asked = Protocol(
        folds=settings.folds,
        repeats=(2 if rows < LARGE else 1) if settings.repeats is None else settings.repeats,
        metric=settings.metric,
        split_copies=settings.split_duplicates,
        selection_rows=None if settings.tune_on_all or sample > 0.75 * rows else sample,
    )
    if job.task.folds is not None and job.task.folds.max() == 0:
        asked = replace(asked, label="tuned by cross-validation, scored on a test set")
    for folds, inner in product(range(asked.folds, 1, -1), SELECTION_FOLDS):
        job = settled(replace(job, protocol=replace(asked, folds=folds, selection_folds=inner)))
        if all(_can_split(replace(job, label_noise=level)) for level in {0, *settings.label_noise}):
            # A few large groups give the same folds every time, and counting those twice would feign certainty.
            tests = {split.test.tobytes() for split in Splitter.of(job).scored}
            return replace(job, protocol=replace(job.protocol, repeats=max(1, len(tests) // job.protocol.folds)))
    raise ValueError(_why_unsplittable(job.task))


def _can_split(job: Job) -> bool:
    splitter = Splitter.of(job)
    try:
        trained = [split.train for splits in splitter.selections for split in splits]
    except ValueError:
        return False
    enough = all(np.bincount(splitter.training_labels[rows]).min() >= FEWEST_TO_FIT for rows in trained)
    return enough and _history_kept(job) >= LEAST_HISTORY


def _history_kept(job: Job) -> float:
    """The share of the rows before each tested period that train for it. The others belong to its groups."""
    time = job.task.time
    if time is None or job.protocol.given_folds:
        return 1.0
    splits = Splitter.of(job).scored
    return sum(len(train) for train, _ in splits) / sum(int(np.sum(time < time[test].min())) for _, test in splits)


def _why_unsplittable(task: Task) -> str:
    units = np.arange(len(task.y)) if task.groups is None else task.groups
    rare = min(len(np.unique(units[task.y == label])) for label in (0, 1))
    if task.folds is not None and rare >= 4:
        return f"{task.name} cannot be scored on the given test rows: each test and training part needs both classes."
    if task.time is not None and rare >= 4:
        cause = "the rows before each period hold too few of one class, or a period lacks a class"
        way_out = f"If the order of the rows does not matter, pass {option('time', False)}."
        if task.groups is not None:
            cause = "too few rows are left before each period once the groups that it tests are taken out"
            way_out = (
                f"Pass {option('groups', False)} if the model will meet the same groups again, or "
                f"{option('time', False)} if it will meet new groups and time does not matter."
            )
        return f"{task.name} cannot be validated forward in time: {cause}. {way_out}"
    what = "rows" if task.groups is None else "groups of related or equal rows"
    return (
        f"{task.name} has too few minority rows for nested cross-validation: one class has only {rare} {what}. "
        "Tuning and testing need at least 4, spread so that every fold has both classes. Collect more, or join classes."
    )


def _choices(read: Task, job: Job) -> list[str]:
    """How the rows are split beyond what the reader chose, and how to turn that off."""
    choices = []
    if job.task is not read:
        choices.append(
            f"{'While tuning, equal' if job.protocol.given_folds else 'Equal'} rows stay in one fold, so that no row "
            "is tested on its copy. "
            f"{option('split_duplicates', True)} turns this off."
        )
    if (kept := _history_kept(job)) < 1:
        choices.append(f"The groups of each tested period are kept out of its training, which leaves {kept:.0%} of it.")
    if job.protocol.selection_rows:
        choices.append(
            f"Parameters are chosen on a sample of {job.protocol.selection_rows:,} rows, and the models are then "
            f"fitted and scored on all rows. {option('tune_on_all', True)} turns this off."
        )
    return choices


def _cautions(job: Job, settings: Settings) -> list[str]:
    cautions, rare = [], int(np.bincount(job.task.y).min())
    if job.protocol.folds < settings.folds and not job.protocol.given_folds:
        cautions.append(
            f"Using {job.protocol.folds} folds, not {settings.folds}, so that each holds rows of both classes."
        )
    if rare < 2 * settings.folds:
        cautions.append(f"With only {counted(rare, 'minority row')}, each of them moves the scores by many points.")
    return cautions
