"""`imbsvm audit`: the papers under a fair protocol."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Part(StrEnum):
    selection = "selection"
    noise = "noise"
    defaults = "defaults"


def audit(
    out: Annotated[Path, Option(help="Results folder.")] = Path("out/audit"),
    part: Annotated[Part | None, Option(help="Run one part only.")] = None,
    datasets: Annotated[str | None, Option(metavar="A,B", help="Only these tasks. [default: the papers']")] = None,
    repeats: Annotated[int, Option(min=1, help="Repetitions of the outer 5 folds in the selection part.")] = 1,
    reuse: Annotated[Path, Option(help="A folder of imbsvm reproduce to take finished jobs from.")] = Path(
        "out/reproduce"
    ),
    workers: Annotated[int | None, Option(min=0, help="Processes. [default: one per core]")] = None,
) -> None:
    """Test the papers' methods under nested cross-validation.

    The parts measure how much the papers' way of tuning flatters (selection), what wrong labels cost (noise), and how
    the methods fare against today's tools (defaults). The same command resumes an interrupted run.
    """
    from imbsvm.cli.config import compose_jobs
    from imbsvm.cli.console import exit_if_failed, progress_bar, say
    from imbsvm.comparison.audit import audit as run_audit
    from imbsvm.experiments import results
    from imbsvm.reports import published, write_report
    from imbsvm.reports.contents import AuditContents
    from imbsvm.reports.names import CONTROL
    from imbsvm.wording import check_names

    tasks = list(dict.fromkeys(task for name in published.audited() for task in published.wide(name).index))
    if datasets is not None:
        chosen = list(dict.fromkeys(name.strip() for name in datasets.split(",")))
        check_names(chosen, tasks, "dataset")
        tasks = chosen
    paper_jobs = [
        job
        for experiment, method in published.audited().items()
        for job in compose_jobs([f"experiment={experiment}", f"experiment.methods=[{method},{CONTROL}]"])
        if job.task.name in tasks and part in (None, Part.selection)
    ]
    compared, noisy = (tasks if part in (None, each) else [] for each in (Part.defaults, Part.noise))
    failed = run_audit(
        paper_jobs, compared, out, noisy=noisy, repeats=repeats, reuse=[reuse], workers=workers, progress=progress_bar
    )
    page = write_report(out)
    say("\n\n".join([*AuditContents(results.load(out)).headlines(), f"Scores: {out / 'scores.csv'}\nReport: {page}"]))
    exit_if_failed(failed)
