"""The datasets of a comparison, from files, folders, shipped names and data in memory."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from imbsvm import datasets
from imbsvm.comparison.folders import stems_from
from imbsvm.datasets import Reading, inspect
from imbsvm.experiments import Task
from imbsvm.experiments.results import Entry
from imbsvm.wording import counted, option

LAYOUT = ("encoding", "header", "delimiter", "decimal")  # the options that hold for a test file too


@dataclass(frozen=True)
class Input:
    reading: Reading
    task: Task  # the dataset's rows, followed by any test rows
    code: str  # a call of `imbsvm.datasets` that gives the dataset
    choices: Sequence[str] = ()
    leaks: Sequence[str] = ()


def named_sources(data: Any) -> list[Path | str] | None:
    """The files and shipped tasks that `data` names, or None if it is data in memory."""
    named = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(named, list | tuple) and all(isinstance(item, str | os.PathLike) for item in named):
        return datasets.find(*named)
    return None


def read_inputs(data: Any, y: Any, test: Any, options: dict[str, Any], earlier: Sequence[Entry] = ()) -> list[Input]:
    """`earlier` are the requests in the results folder, whose datasets must keep their names to themselves."""
    sources = named_sources(data)
    if test is not None and sources and len(sources) > 1:
        raise ValueError(f"{option('test')} goes with one dataset, but {len(sources)} are named.")
    if sources is None:
        read = [(inspect(data, y, **options), _call("read", ["X"] if y is None else ["X", "y"], options))]
    else:
        read = _read_named(sources, y, options, earlier)
    inputs = [Input(reading, Task.of(reading.dataset, reading.files), code) for reading, code in read]
    return inputs if test is None else [_with_test(inputs[0], test, options)]


def _read_named(
    sources: list[Path | str], y: Any, options: dict[str, Any], earlier: Sequence[Entry]
) -> list[tuple[Reading, str]]:
    beside_files = any(isinstance(source, Path) for source in sources)  # then the options are meant for those
    readings = [inspect(s, y, **({} if beside_files and isinstance(s, str) else options)) for s in sources]
    names, read = Counter(reading.dataset.name for reading in readings), []
    for source, reading in zip(sources, readings, strict=True):
        if isinstance(source, str):
            read.append((reading, f"load({source!r})"))
            continue
        name = reading.dataset.name
        if names[name] > 1 or any(entry.dataset == name and not stems_from(entry, source) for entry in earlier):
            reading = replace(reading, dataset=replace(reading.dataset, name=source.as_posix()))
        read.append((reading, _call("read", [repr(str(source))], options)))
    return read


def _with_test(training: Input, source: Any, options: dict[str, Any]) -> Input:
    """The input with the test rows after its own, as the one fold that is scored."""
    data, is_file = training.reading.dataset, isinstance(source, str | os.PathLike)
    if isinstance(source, tuple):
        frame = (
            source[0] if isinstance(source[0], pd.DataFrame) else pd.DataFrame(source[0], columns=data.feature_names)
        )
        source = frame.assign(**{data.schema.target: np.asarray(source[1])})
    layout = {name: options[name] for name in LAYOUT if name in options and is_file}
    test = datasets.read_test(source, training.reading, **layout)
    if len(set(test.y.tolist())) < 2:
        raise ValueError("The test rows must hold both classes, or no method can be scored on them.")
    rows, beyond = len(data.y), len(data.y) + np.arange(len(test.y))
    task = Task(
        data.name,
        np.vstack([data.X, test.X]),
        np.concatenate([data.y, test.y]),
        groups=None if data.groups is None else np.r_[data.groups, beyond if test.groups is None else test.groups],
        time=None if data.time is None else np.r_[data.time, beyond],
        folds=np.repeat([-1, 0], [rows, len(test.y)]),
        files=[*training.task.files, *([Path(source)] if is_file else [])],
    )
    name = os.fspath(source) if is_file else "the test data"
    choices = [f"The scores are those on the {len(test.y):,} rows of {name}, which had no part in tuning or fitting."]
    if data.groups is not None or data.time is not None:
        choices.append("So what is said above about the folds holds for tuning.")
    known = task.with_copies_grouped.groups
    seen = 0 if known is None else int(np.isin(known[rows:], known[:rows]).sum())
    leak = (
        f"Training holds a copy or the group of {counted(seen, 'test row')}, so the scores may be too high for rows "
        "that are really new."
    )
    return replace(training, task=task, choices=choices, leaks=[leak] if seen else [])


def _call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
    plain = (str, int, float, bool, list, tuple)
    keywords = [
        f"{name}={value!r}" if type(value) in plain else f"{name}={str(value)!r}"
        for name, value in options.items()
        if value is not None and (name not in ("groups", "time") or isinstance(value, str | int))
    ]
    return f"{function}({', '.join([*arguments, *keywords])})"
