"""The configuration files of the package and of a user's folder, and one composed configuration."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from imbsvm import conf, datasets
from imbsvm.wording import check_names

GROUPS = ("experiment", "dataset", "method", "protocol", "backend")
KERNELS = ("rbf", "linear")

Config = dict[str, Any]


@dataclass(frozen=True)
class Setup:
    """One composed configuration, as plain values."""

    config: Config
    choices: Mapping[str, str | None]  # the option taken from each group
    folder: Path | None = None  # the user's own configs
    swept: Mapping[str, Any] = field(default_factory=dict)  # by config key
    overrides: Mapping[str, str] = field(default_factory=dict)  # by config key: what departs from the files

    def __post_init__(self) -> None:
        """Hydra lets any key in that is written with a plus, so every section is checked here."""
        config, known, experiment = self.config, defaults(), self.config["experiment"]
        check_names(config, root_keys(), "key")
        check_names(experiment, known["experiment"], "experiment key")
        check_names(config["papers"], known["papers"], "paper")
        for axes in (experiment["axes"], *config["papers"].values()):
            check_names(axes, known["experiment"]["axes"], "axis")
        check_names([experiment["kernel"]], KERNELS, "kernel")
        check_names(filter(None, [config["focus"]]), options("method", self.folder), "focus method")
        for prefix, section, usual in (("", config, known), ("experiment.", experiment, known["experiment"])):
            for key, value in usual.items():
                if type(value) in (int, bool, dict, list) and type(section[key]) is not type(value):
                    raise ValueError(f"{prefix}{key} must be of type {type(value).__name__}, not {section[key]!r}.")

    def chosen(self, group: str) -> Iterator[tuple[str, Config]]:
        """The name and settings of the dataset or method that was chosen, or else of all that the experiment lists."""
        experiment = self.config["experiment"]
        if choice := self.choices.get(group):
            yield choice, self.config.get(group, {})
            return
        if self.config.get(group):
            raise ValueError(
                f"Keys under {group}. need {group}=NAME. To set a parameter of all methods, use params.NAME."
            )
        names = experiment[f"{group}s"]
        if group == "dataset" and self.config["quick"]:
            names = experiment["quick_datasets"] or names[:2]
        if not names:
            experiments = ", ".join(name for name in options("experiment", self.folder) if name != "custom")
            raise ValueError(f"Choose experiment=NAME ({experiments}), or both dataset=NAME and method=NAME.")
        for name in names:
            yield name, read_option(group, name, self.config, self.folder)


@cache
def defaults() -> Config:
    """The root configuration, before any option or override."""
    root: Any = OmegaConf.to_container(OmegaConf.load(conf.FOLDER / "config.yaml"), resolve=True)
    return {key: value for key, value in root.items() if key not in ("defaults", "compare", "hydra")}


def root_keys() -> list[str]:
    return list(dict.fromkeys([*GROUPS, *defaults()]))


def options(group: str, folder: Path | None = None) -> list[str]:
    """The names that a config group offers."""
    shipped = shipped_datasets() if group == "dataset" else []
    return list(dict.fromkeys([*_files(conf.FOLDER / group), *shipped, *(_files(folder / group) if folder else ())]))


@cache
def shipped_datasets() -> list[str]:
    """Every shipped suite and task is an option of the group `dataset`, without a file of its own."""
    return [*datasets.SUITES, *datasets.names()]


def read_option(group: str, name: str, config: Config, folder: Path | None = None) -> Config:
    """One option's settings, with its references to `config` filled in. A user's file comes before a shipped one."""
    if group == "dataset" and name in shipped_datasets():
        return {"shipped": name}
    check_names([name], options(group, folder), group)
    path = next(path for root in (folder, conf.FOLDER) if root and (path := root / group / f"{name}.yaml").is_file())
    try:
        whole = OmegaConf.create(config | {"out": None, group: OmegaConf.load(path)})
        settings: Any = OmegaConf.to_container(whole[group], resolve=True)
    except (OmegaConfBaseException, YAMLError) as error:
        raise ValueError(f"Cannot read {path}: {error}") from error
    return dict(settings)


def check_folder(folder: Path) -> None:
    """Refuse a folder that is no config folder, or that would take a name which the papers' results go by."""
    if not any((folder / group).is_dir() for group in GROUPS):
        raise ValueError(f"{folder} is not a config folder: it has none of the folders {', '.join(GROUPS)}.")
    for group in GROUPS:
        in_papers = [name for experiment in conf.experiments().values() for name in experiment["methods"]]
        for name in set(_files(folder / group)).intersection(in_papers if group == "method" else options(group)):
            raise ValueError(f"{folder / group / name}.yaml has the name of a shipped {group}. Rename it.")


def _files(directory: Path) -> list[str]:
    return sorted(path.relative_to(directory).with_suffix("").as_posix() for path in directory.rglob("*.yaml"))
