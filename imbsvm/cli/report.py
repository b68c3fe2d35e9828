"""`imbsvm report`: tables, figures and a web page from stored results."""

from pathlib import Path
from typing import Annotated

import typer


def report(directory: Annotated[Path, typer.Argument(help="The folder that a run wrote its results to.")]) -> None:
    """Write DIRECTORY/report: every table and figure, and a page with a verdict on each published number."""
    from imbsvm.reports import write_report

    typer.echo(write_report(directory))
