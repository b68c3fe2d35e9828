"""Run composed configurations: on one pool of workers, or through one of Hydra's launchers."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from imbsvm.cli.config import Sweep, path_override
from imbsvm.cli.console import progress_bar, show_log
from imbsvm.experiments import Run, run
from imbsvm.experiments.config.expansion import jobs_at, jobs_of
from imbsvm.experiments.config.setup import Setup
from imbsvm.experiments.running import runner
from imbsvm.experiments.running.limits import Needs
from imbsvm.experiments.running.memory import available_memory, workers_that_fit
from imbsvm.experiments.running.plans import plan_all
from imbsvm.experiments.running.workers import follow_parent, wait_for_process
from imbsvm.experiments.storage.store import Store
from imbsvm.wording import check_names

log = logging.getLogger(__name__)


def run_here(setups: Sequence[Setup]) -> Run:
    """All jobs of all the configurations, side by side."""
    jobs = jobs_of(*setups)
    with progress_bar() as progress:
        return run(jobs, _out(setups[0]), progress=progress, **_backend(setups[0]))


def run_with_launcher(sweep: Sweep) -> Run:
    """Have Hydra launch one job per configuration. They share the store, and the scores are written here."""
    backend, plans = _backend(sweep.setups[0]), plan_all(jobs_of(*sweep.setups))
    launcher, local, started = sweep.settings.launcher, sweep.launcher == "joblib", datetime.now()
    if backend == {"workers": None}:  # the launcher is parallel already, so a job takes only the cores it was given
        backend = {"workers": 0 if local else launcher.get("cpus_per_task") or 1}
    with runner.recording(plans, _out(sweep.setups[0])) as store:
        stored = len(runner.gather(plans, store).records)
        runner.compile_for(plans)
        logs = store.directory.resolve() / "hydra" / f"{started:%Y-%m-%d_%H-%M-%S_%f}"
        overrides = [path_override("hydra.sweep.dir", logs)]
        if local and launcher.n_jobs < 0:
            need = max(Needs.of(plan).memory for plan in plans)
            overrides.append(f"hydra.launcher.n_jobs={workers_that_fit(None, available_memory(), need)}")
        try:
            parent = os.getpid() if local else None
            sweep.launch(_SweepTask(sweep.setups, store.directory.resolve(), backend, parent), overrides)
        except Exception as error:
            log.error("The launcher stopped: %s", str(error).strip().partition("\n")[0])
            if local:
                log.error("The rest of the sweep runs on workers that survive a crash.")
                runner.compute(plans, store)
            elif "submitit_folder" in launcher:
                log.error("Waiting for the other jobs of the sweep. Their logs are in %s.", logs)
                sweep.settings.sweep.dir = str(logs).replace("${", "\\${")
                _wait_for_submitted(launcher.submitit_folder, sweep.launcher, started)
    return runner.gather(plans, store, stored)


def _wait_for_submitted(folder: str, launcher: str, since: datetime) -> None:
    """Hydra gives up at the first job that fails, and keeps no handle on the rest. Their files name them."""
    import submitit

    for file in Path(folder.partition("%")[0]).rglob("*_submitted.pkl"):
        if file.stat().st_mtime >= since.timestamp() - 1:
            job = file.name.removesuffix("_submitted.pkl")
            if launcher == "submitit_local":
                wait_for_process(int(job))
            else:
                submitit.SlurmJob(folder, job).wait()


@dataclass(frozen=True)
class _SweepTask:
    """Hydra's task function, which runs in the launcher's processes."""

    setups: list[Setup]
    directory: Path
    backend: dict[str, Any]
    parent: int | None  # the process to end with

    def __call__(self, _: DictConfig) -> None:
        show_log()
        if self.parent and self.parent != os.getpid():
            follow_parent(self.parent)
        setup = self.setups[HydraConfig.get().job.num]
        runner.compute(plan_all(jobs_at(setup)), Store(self.directory), **self.backend)


def _out(setup: Setup) -> Path:
    return Path(setup.config["out"] or Path("out", "quick" if setup.config["quick"] else "run"))


def _backend(setup: Setup) -> dict[str, Any]:
    settings = setup.config["backend"]
    if "address" not in settings:
        check_names(settings, ["workers"], "backend key")
        runner.check_workers(settings.get("workers"))
        return {"workers": settings.get("workers")}
    check_names(settings, ["address"], "backend key")
    if not settings["address"] or setup.choices["backend"] == "local":
        raise ValueError("For a Dask cluster, give both backend=dask and backend.address=tcp://HOST:PORT.")
    return {"scheduler": settings["address"]}
