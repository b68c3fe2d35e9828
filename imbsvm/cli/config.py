"""Hydra at the edge: overrides go in, plain `Setup` values come out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from imbsvm import datasets
from imbsvm.experiments import Job, catalog
from imbsvm.experiments.catalog import Setup

ROOT = "config"
OPEN_SECTIONS = ("params.", "grid.", "method.params.", "method.grid.", "dataset.")  # checked later, so no plus needed
NAMING_KEYS = ("experiment", "dataset", "method")  # they have columns of their own
RUNNING_KEYS = ("out", "quick", "backend", "hydra")  # they say how to run, not what


class Composer:
    """Composes the shipped configs, with a user's folder beside them."""

    def __init__(self, folder: Path | None = None) -> None:
        version.setbase("1.3")
        for name in datasets.names():
            suite, _, task = name.partition("/")
            ConfigStore.instance().store(task, {"shipped": name}, group=f"dataset/{suite}")
        search_path = create_config_search_path(f"file://{catalog.CONF}")
        self.folder = folder and folder.resolve()
        if self.folder:
            catalog.check_folder(self.folder)
            search_path.append("user", f"file://{self.folder}", anchor=SearchPathQuery("main"))
        GlobalHydra.instance().clear()
        self.hydra = Hydra.create_main_hydra2("imbsvm", search_path)
        self._parser = OverridesParser.create(self.hydra.config_loader)

    def single(self, arguments: Sequence[str]) -> Setup:
        with _plain_errors():
            overrides = self.prepare(arguments)
            for override in self._parser.parse_overrides(overrides):
                if override.is_sweep_override():
                    raise ValueError(f"{override.input_line} has several values. Add -m to sweep them, or write [a,b].")
            return self._setup(overrides, swept=())

    def sweep(self, arguments: Sequence[str]) -> tuple[DictConfig, list[Setup]]:
        """Hydra's own settings for a multirun, and each point of it in the order in which Hydra numbers them."""
        with _plain_errors():
            overrides = self.prepare(arguments)
            settings = self.hydra.compose_config(ROOT, overrides, RunMode.MULTIRUN).hydra
            if settings.runtime.choices["hydra/sweeper"] != "basic":
                raise ValueError("Only Hydra's basic sweeper is supported.")
            from_files = self.prepare([f"{key}={values}" for key, values in (settings.sweeper.params or {}).items()])
            parsed = self._parser.parse_overrides([*from_files, *settings.overrides.task])
            swept = [override.key_or_group for override in parsed if override.is_sweep_override()]
            for key in swept:
                if _section(key) in RUNNING_KEYS:
                    raise ValueError(f"{key} cannot be swept: a sweep is one run into one folder.")
            (points,) = BasicSweeper.split_arguments(parsed, None)
            return settings, [self._setup(point, [key for key in swept if key not in NAMING_KEYS]) for point in points]

    def prepare(self, arguments: Sequence[str]) -> list[str]:
        """The arguments as Hydra needs them, with the names in them checked."""
        overrides = []
        for argument in arguments:
            key, equals, value = argument.partition("=")
            if not equals and not key.startswith("~"):
                raise ValueError(f"{argument!r} is not of the form key=value. For a data file, see imbsvm compare.")
            if key == "out" and not re.fullmatch(r"""(['"]).*\1""", value):
                argument = path_override(key, Path(value).expanduser())
            elif key.startswith(OPEN_SECTIONS):
                argument = f"++{argument}"
            elif key in catalog.GROUPS:
                names = _values(self._parser.parse_override(argument))
                catalog.check_keys(names, catalog.options(key, self.folder), key)
            elif key.isidentifier() and key not in catalog.root_keys():
                catalog.check_keys([key], [*catalog.root_keys(), f"params.{key} (for a method's parameter)"], "key")
            overrides.append(argument)
        return overrides

    def _setup(self, overrides: list[str], swept: Sequence[str]) -> Setup:
        composed = self.hydra.compose_config(ROOT, overrides, RunMode.RUN)
        choices = {group: composed.hydra.runtime.choices.get(group) for group in catalog.GROUPS}
        own = OmegaConf.masked_copy(composed, [str(key) for key in composed if key != "hydra"])
        config: Any = OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
        values = {key: choices.get(key) or _plain(OmegaConf.select(own, key)) for key in swept}
        changes = {
            override.key_or_group: str(override.input_line).lstrip("+")
            for override in self._parser.parse_overrides(overrides)
            if _section(override.key_or_group) not in RUNNING_KEYS
            and override.key_or_group not in (*NAMING_KEYS, "seed", "experiment.datasets", "experiment.methods")
        }
        return Setup(config, choices, self.folder, values, changes)


def compose_jobs(arguments: Sequence[str], folder: Path | None = None) -> list[Job]:
    """The jobs of `imbsvm run` with these overrides."""
    return catalog.jobs_of(Composer(folder).single(arguments))


def path_override(key: str, path: Path) -> str:
    """An override that Hydra reads as exactly this path, whatever brackets or letters it has."""
    return f"{key}=" + QuotedString(str(path).replace("${", "\\${"), Quote.single).with_quotes()


def sweep_folder(out: Path) -> Path:
    """Where a launcher keeps its logs and each job's configuration."""
    return out.resolve() / "hydra" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"


def _section(key: str) -> str:
    return re.split("[./]", key)[0]


def _values(override: Override) -> list[str]:
    return list(override.sweep_string_iterator()) if override.is_sweep_override() else [str(override.value())]


def _plain(value: Any) -> Any:
    """A swept value as one cell of a table."""
    return str(value) if OmegaConf.is_config(value) else value


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        message = re.sub(
            r"\n(To append to your config|See https://hydra|Config search path).*", "", str(error), flags=re.S
        )
        if message.startswith("Could not override"):
            message += " There is no such key: imbsvm run --cfg, with your other arguments, lists them."
        raise ValueError(message) from error
