"""`imbsvm inspect`: what is read from a file."""

import json
from typing import Annotated, Any

import typer

from imbsvm.cli.options import OF_FILE, OF_TASK, with_options


@with_options(OF_TASK | OF_FILE)
def inspect(
    file: Annotated[
        str, typer.Argument(help="A data file, a folder of KEEL folds or Parquet parts, or a shipped task.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    **reading: Any,
) -> None:
    """Show how a file is read: its rows, classes and columns, and how it would be split."""
    from imbsvm import datasets
    from imbsvm.cli.console import say
    from imbsvm.datasets.tasks.account import column_values

    summary = datasets.inspect(file, **reading).summary()
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
        return
    say(datasets.short_form(summary))
    width = max(len("column"), *(len(column["name"]) for column in summary["columns"]))
    say(f"\n{'column':{width}}  type      missing  values")
    for column in summary["columns"]:
        say(f"{column['name']:{width}}  {column['type']:8}  {column['missing']:7}  {column_values(column)}".rstrip())
