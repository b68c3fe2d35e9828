"""Turn the YAML files of `conf/`, and of a user's folder laid out like it, into jobs."""

import difflib
import inspect
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from yaml import YAMLError

from imbsvm import datasets
from imbsvm.experiments.importing import import_object
from imbsvm.experiments.jobs import Job, Method, Task
from imbsvm.experiments.protocols import Protocol

CONF = Path(__file__).resolve().parents[1] / "conf"
GROUPS = ("experiment", "dataset", "method", "protocol", "backend")
SCALERS = {"minmax": MinMaxScaler(), "standard": StandardScaler(), "none": None}
QUICK_POSITIONS = (0.3, 0.55, 0.8)  # along each parameter's candidates
QUICK_REPEATS = 2
QUICK_DATASETS = 2  # where an experiment names none for a quick run

Config = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """One composed configuration, as plain values."""

    config: Config
    choices: Mapping[str, str | None]  # the option taken from each group
    folder: Path | None = None  # the user's own configs
    swept: Mapping[str, Any] = field(default_factory=dict)  # by config key
    overrides: Mapping[str, str] = field(default_factory=dict)  # by config key: what departs from the files


def jobs_of(*setups: Setup) -> list[Job]:
    """Every job of a configuration or a sweep, once: a method that lacks a swept parameter is the same throughout."""
    jobs = [job for setup in setups for job in jobs_at(setup)]
    known = sorted({name for method in {job.method for job in jobs} for name in method.estimator.get_params()})
    for setup in setups:
        own_sweep = () if setup.choices.get("method") else setup.config["experiment"]["sweep"]
        check_keys([*setup.config["params"], *setup.config["grid"], *own_sweep], known, "parameter")
    return list({(job.experiment, job.task.name, job.method.name, repr(job.swept)): job for job in jobs}.values())


def jobs_at(setup: Setup) -> list[Job]:
    """The jobs at one point of a sweep. A parameter that none of their methods has is passed over."""
    config, name = setup.config, str(setup.choices["experiment"])
    _check_config(config)
    experiment, quick = config["experiment"], config["quick"]
    protocol = _protocol(setup)
    listed = experiment["datasets"]
    if quick:
        listed = experiment["quick_datasets"] or listed[:QUICK_DATASETS]
    tasks = [task for entry in _chosen(setup, "dataset", listed) for task in _tasks(*entry, setup.folder)]
    methods = [_method(*entry, setup.folder) for entry in _chosen(setup, "method", experiment["methods"])]
    variants = [variant for method in methods for variant in _variants(method, setup)]
    return [
        Job(
            name,
            task,
            method,
            protocol,
            preprocess=_chained(encoder, SCALERS[experiment["scaling"]]),
            seed=config["seed"],
            quick=quick,
            prune=task.name not in experiment["whole_grid"].get(method.name, ()),
            swept=swept,
            info={"overrides": [text for key, text in setup.overrides.items() if _concerns(key, method)]},
        )
        for task, encoder in tasks
        for method, swept in variants
    ]


def load_method(name: str) -> Method:
    """A shipped method with its paper's full grid, for the RBF kernel."""
    return _method(name, _read("method", name, _defaults(), None), None)


def options(group: str, folder: Path | None = None) -> list[str]:
    """The names that a config group offers."""
    shipped = datasets.names() if group == "dataset" else []
    return list(dict.fromkeys([*_files(CONF / group), *shipped, *(_files(folder / group) if folder else ())]))


def root_keys() -> list[str]:
    return list(dict.fromkeys([*GROUPS, *_defaults()]))


def check_folder(folder: Path) -> None:
    """Refuse a user's folder that is no config folder, or that would hide or be hidden by a shipped config."""
    if not any((folder / group).is_dir() for group in GROUPS):
        raise ValueError(f"{folder} is not a config folder: it has none of the folders {', '.join(GROUPS)}.")
    for group in GROUPS:
        for name in set(_files(folder / group)).intersection(options(group)):
            raise ValueError(f"{folder / group / name}.yaml has the name of a shipped {group}. Rename it.")


def check_keys(given: Collection[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(str(name), known, n=1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise ValueError(f"Unknown {what} {name!r}.{hint} The valid ones are: {', '.join(known)}.")


def _files(directory: Path) -> list[str]:
    return sorted(path.relative_to(directory).with_suffix("").as_posix() for path in directory.rglob("*.yaml"))


@cache
def _defaults() -> Config:
    root: Any = OmegaConf.to_container(OmegaConf.load(CONF / "config.yaml"), resolve=True)
    return {key: value for key, value in root.items() if key not in ("defaults", "hydra")}


def _check_config(config: Config) -> None:
    """Hydra lets any key in that is written with a plus, so every section is checked here."""
    defaults, experiment = _defaults(), config["experiment"]
    check_keys(config, root_keys(), "key")
    check_keys(experiment, defaults["experiment"], "experiment key")
    check_keys(config["papers"], defaults["papers"], "paper")
    for axes in (experiment["axes"], *config["papers"].values()):
        check_keys(axes, defaults["experiment"]["axes"], "axis")
    check_keys([experiment["scaling"]], SCALERS, "scaling")
    check_keys([experiment["kernel"]], ("rbf", "linear"), "kernel")
    for prefix, section, kinds in (
        ("", config, {"seed": int, "quick": bool, "params": dict, "grid": dict}),
        ("experiment.", experiment, {"datasets": list, "methods": list, "sweep": dict, "whole_grid": dict}),
    ):
        for key, kind in kinds.items():
            if type(section[key]) is not kind:
                raise ValueError(f"{prefix}{key} must be of type {kind.__name__}, not {section[key]!r}.")


def _protocol(setup: Setup) -> Protocol:
    settings = setup.config["protocol"]
    check_keys(settings, [f.name for f in fields(Protocol) if f.name != "name"], "protocol key")
    name = str(setup.choices["protocol"])
    protocol = Protocol(**{"name": name, "label": name} | settings)
    if any(key.startswith("protocol.") for key in setup.overrides):
        protocol = replace(protocol, label=f"{protocol.label}, changed")
    if setup.config["quick"]:
        protocol = replace(protocol, label=f"{protocol.label}, shortened", repeats=min(protocol.repeats, QUICK_REPEATS))
    return protocol


def _chosen(setup: Setup, group: str, listed: Sequence[str]) -> list[tuple[str, Config]]:
    """Name and settings of the option taken from the group, or else of all that the experiment lists."""
    if choice := setup.choices.get(group):
        return [(choice, setup.config.get(group, {}))]
    if setup.config.get(group):
        raise ValueError(f"Keys under {group}. need {group}=NAME. To set a parameter of all methods, use params.NAME.")
    if not listed:
        experiments = ", ".join(name for name in options("experiment", setup.folder) if name != "custom")
        raise ValueError(f"Choose experiment=NAME ({experiments}), or both dataset=NAME and method=NAME.")
    return [(name, _read(group, name, setup.config, setup.folder)) for name in listed]


def _read(group: str, name: str, config: Config, folder: Path | None) -> Config:
    """One option's settings, with its references to `config` filled in."""
    if group == "dataset" and name in datasets.names():
        return {"shipped": name}
    check_keys([name], options(group, folder), group)
    path = next(path for root in (CONF, folder) if root and (path := root / group / f"{name}.yaml").is_file())
    try:
        settings: Any = OmegaConf.to_container(
            OmegaConf.create(config | {"out": None, group: OmegaConf.load(path)})[group], resolve=True
        )
    except (OmegaConfBaseException, YAMLError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from error
    return dict(settings)


def _tasks(name: str, settings: Config, folder: Path | None) -> list[tuple[Task, Any]]:
    """The tasks of a dataset option, each with the transformer that its gaps and nominal columns need, if any."""
    if shipped := settings.get("shipped"):
        check_keys(settings, ["shipped"], "dataset key")
        names = datasets.names(shipped) if shipped in datasets.SUITES else [shipped]
        return [(_shipped_task(task), None) for task in names]
    from imbsvm.datasets.files import read_table

    readers = (datasets.inspect, read_table)
    keywords = [p.name for f in readers for p in inspect.signature(f).parameters.values() if p.default is not p.empty]
    check_keys(settings, ["file", *keywords], "dataset key")
    if "file" not in settings:
        raise ValueError(f"The dataset {name} needs a key `file`.")
    path = (folder or Path()) / Path(settings["file"]).expanduser()
    data = datasets.read(path, **{key: value for key, value in settings.items() if key != "file"})
    encoder = datasets.preprocessing(data) if data.nominal or np.isnan(data.X).any() else None
    return [(Task(name, data.X, data.y, data.groups, path), encoder)]


def _chained(first: Any, second: Any) -> Any:
    if first is None or second is None:
        return second if first is None else first
    return make_pipeline(first, second)


@cache
def _shipped_task(name: str) -> Task:
    data = datasets.load(name)
    return Task(name, data.X, data.y)


def _method(name: str, settings: Config, folder: Path | None) -> Method:
    check_keys(settings, ("label", "estimator", "params", "grid"), "method key")
    if "estimator" not in settings:
        raise ValueError(f"The method {name} needs a key `estimator`: package.module.Class or file.py:Class.")
    params, grid = settings.get("params") or {}, settings.get("grid") or {}
    source = import_object(settings["estimator"], folder or Path())
    try:
        estimator = clone(source) if hasattr(source, "fit") and not inspect.isclass(source) else source()
        known = estimator.get_params()
    except Exception as error:
        raise ValueError(f"{settings['estimator']} does not give a scikit-learn classifier: {error}") from error
    check_keys([*params, *grid], known, f"parameter of {name}")
    return _with(Method(name, estimator, grid, str(settings.get("label", name))), params, {})


def _with(method: Method, params: Config, grid: Config) -> Method:
    """The method with those of the parameters fixed, and those searched, that it has."""
    known = method.estimator.get_params()
    params = {name: value for name, value in params.items() if name in known}
    estimator = clone(method.estimator).set_params(**params)
    axes = {
        name: values if isinstance(values, list) else [values]
        for name, values in (dict(method.grid) | grid).items()  # type: ignore[arg-type]
        if name in known and name not in params
    }
    if estimator.get_params().get("kernel") == "linear" and "kernel" not in axes:
        axes.pop("gamma", None)
    return replace(method, estimator=estimator, grid=axes)


def _variants(method: Method, setup: Setup) -> Iterator[tuple[Method, Config]]:
    """The method as this configuration runs it: once, or once per point of the experiment's own sweep."""
    config = setup.config
    method = _with(method, config["params"], config["grid"])
    if config["quick"]:
        method = _with(method, {}, {name: _thinned(values) for name, values in dict(method.grid).items()})  # type: ignore[arg-type]
    swept = {_column(key): value for key, value in setup.swept.items() if _concerns(key, method)}
    known = method.estimator.get_params()
    axes = {name: values for name, values in config["experiment"]["sweep"].items() if name in known}
    axes |= {name: [known[name]] for name in axes if {f"params.{name}", f"method.params.{name}"} & set(setup.overrides)}
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        yield _with(method, point, {}), swept | point


def _concerns(key: str, method: Method) -> bool:
    section, _, name = key.partition(".")
    return section not in ("params", "grid") or name in method.estimator.get_params()


def _column(key: str) -> str:
    return key.removeprefix("method.").removeprefix("params.")


def _thinned(values: list[Any]) -> list[Any]:
    if len(values) <= len(QUICK_POSITIONS):
        return values
    return [values[index] for index in sorted({round(share * (len(values) - 1)) for share in QUICK_POSITIONS})]
