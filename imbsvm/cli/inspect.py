"""`imbsvm inspect`: what is read from a file."""

import json
from typing import Annotated

import typer

from imbsvm.cli import reading


def inspect(
    file: Annotated[str, typer.Argument(help="A CSV, TSV, KEEL, ARFF, Excel or Parquet file, or a shipped task.")],
    target: reading.Target = None,
    positive: reading.Positive = None,
    groups: reading.Groups = None,
    drop: reading.Drop = None,
    keep: reading.Keep = None,
    nominal: reading.Nominal = None,
    encoding: reading.Encoding = None,
    sheet: reading.Sheet = None,
    header: reading.Header = None,
    delimiter: reading.Delimiter = None,
    decimal: reading.Decimal = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show how a file is read: rows, column types, classes, missing values, duplicates and conflicts."""
    options = reading.reading_options(locals())
    from imbsvm.datasets import task
    from imbsvm.datasets.table import listing

    summary = task.inspect(file, **options).summary()
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
        return
    typer.echo(task.short_form(summary))
    width = max(len("column"), *(len(column["name"]) for column in summary["columns"]))
    typer.echo(f"\n{'column':{width}}  type      missing  values")
    for column in summary["columns"]:
        values = listing(column["levels"]) if column["range"] is None else "{:g} to {:g}".format(*column["range"])
        typer.echo(f"{column['name']:{width}}  {column['type']:8}  {column['missing']:7}  {values}".rstrip())
