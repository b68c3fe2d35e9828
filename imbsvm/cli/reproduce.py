"""`imbsvm reproduce`."""

from pathlib import Path
from typing import Annotated

import typer


def reproduce(
    quick: Annotated[
        bool, typer.Option("--quick", help="A small run of every experiment and method, labelled as quick.")
    ] = False,
    diagnosis: Annotated[
        bool, typer.Option(help="Also run an unweighted SVM and the other readings of the reconstructed methods.")
    ] = True,
    out: Annotated[
        Path | None, typer.Option(help="Results folder.  [default: out/reproduce, or out/quick]", show_default=False)
    ] = None,
    workers: Annotated[int | None, typer.Option(min=0, help="Processes.  [default: one per core]")] = None,
    scheduler: Annotated[str | None, typer.Option(help="Address of a Dask cluster to compute on.")] = None,
) -> None:
    """Run all experiments of both papers, then write the report.

    The same command resumes an interrupted run.
    """
    from imbsvm.cli.config import compose_jobs
    from imbsvm.cli.console import exit_if_failed, progress_bar
    from imbsvm.cli.summary import print_summary
    from imbsvm.comparison.diagnosis import diagnostic_jobs
    from imbsvm.experiments.running.plans import plan_all
    from imbsvm.experiments.running.runner import run_plans
    from imbsvm.reports import check_report, published, write_report

    names = [name for experiments in published.papers().values() for name in experiments]
    jobs = [job for name in names for job in compose_jobs([f"experiment={name}", f"quick={quick}"])]
    jobs += list(diagnostic_jobs(jobs)) if diagnosis else []
    out = out or Path("out", "quick" if quick else "reproduce")
    with progress_bar() as progress:
        done = run_plans(
            plan_all(jobs), out, workers=workers, scheduler=scheduler, progress=progress, check=check_report
        )
    print_summary(done)
    if done.records:
        typer.echo(f"Report: {write_report(done.directory)}")
    exit_if_failed(done.failed)
