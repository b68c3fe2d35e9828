"""Run composed configurations: on one pool of workers, or through one of Hydra's launchers."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from imbsvm.cli.config import ROOT, Composer, path_override, sweep_folder
from imbsvm.cli.console import progress_bar, show_log
from imbsvm.experiments import Run, catalog, run
from imbsvm.experiments.catalog import Setup
from imbsvm.experiments.runner import announce, collecting, compile_for, gather
from imbsvm.experiments.workers import available_memory, follow_parent, workers_that_fit

log = logging.getLogger(__name__)


def run_here(setups: Sequence[Setup]) -> Run:
    """All jobs of all the configurations, side by side."""
    jobs = catalog.jobs_of(*setups)
    with progress_bar() as progress:
        return run(jobs, _out(setups[0]), progress=progress, **_backend(setups[0]))


def run_with_launcher(composer: Composer, arguments: Sequence[str], settings: DictConfig, setups: list[Setup]) -> Run:
    """Have Hydra launch one job per configuration. They share the store, and the scores are written here."""
    backend = _backend(setups[0])
    plans, directory = announce(catalog.jobs_of(*setups), _out(setups[0]))
    compile_for(plans)
    overrides = [path_override("hydra.sweep.dir", sweep_folder(directory))]
    local = settings.runtime.choices["hydra/launcher"] == "joblib"
    if local and settings.launcher.n_jobs < 0:
        need = max(plan.problem.memory() for plan in plans)
        overrides.append(f"hydra.launcher.n_jobs={workers_that_fit(None, available_memory(), need)}")
    if backend == {"workers": None}:  # the launcher is parallel already, so a job takes only the cores it was given
        backend = {"workers": 0 if local else settings.launcher.get("cpus_per_task") or 1}
    task = _SweepTask(setups, directory.resolve(), backend, os.getpid() if local else None)
    stored = len(gather(plans, directory).records)
    with collecting(directory, plans[0].entry.quick, timed=stored < len(plans)):
        try:
            composer.hydra.multirun(ROOT, task, [*overrides, *composer.prepare(arguments)])
        except Exception as error:
            log.error("The launcher stopped: %s", str(error).strip().partition("\n")[0])
            if local:
                log.error("The rest of the sweep runs on workers that survive a crash.")
                run([plan.job for plan in plans], directory, announced=True)
    return gather(plans, directory, stored)


@dataclass(frozen=True)
class _SweepTask:
    """Hydra's task function, which runs in the launcher's processes."""

    setups: list[Setup]
    directory: Path
    backend: dict[str, Any]
    parent: int | None

    def __call__(self, _: DictConfig) -> None:
        show_log()
        if self.parent and self.parent != os.getpid():
            follow_parent(self.parent)
        setup = self.setups[HydraConfig.get().job.num]
        run(catalog.jobs_at(setup), self.directory, announced=True, **self.backend)


def _out(setup: Setup) -> Path:
    return Path(setup.config["out"] or Path("out", "quick" if setup.config["quick"] else "run"))


def _backend(setup: Setup) -> dict[str, Any]:
    settings = setup.config["backend"]
    if "address" not in settings:
        catalog.check_keys(settings, ["workers"], "backend key")
        return {"workers": settings.get("workers")}
    catalog.check_keys(settings, ["address"], "backend key")
    if not settings["address"] or setup.choices["backend"] == "local":
        raise ValueError("For a Dask cluster, give both backend=dask and backend.address=tcp://HOST:PORT.")
    return {"scheduler": settings["address"]}
