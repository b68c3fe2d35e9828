"""The options that say how to read a file."""

from typing import Annotated, Any

from typer import Option

Target = Annotated[
    str | None, Option(metavar="COLUMN", help="The labels, by name or number from 1. [default: the last column]")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The class to detect. [default: the rarer of two]")]
Groups = Annotated[str | None, Option(metavar="COLUMN", help="Rows that agree in this column stay in one fold.")]
Drop = Annotated[list[str] | None, Option(metavar="COLUMNS", help="Leave these columns out.")]
Keep = Annotated[list[str] | None, Option(metavar="COLUMNS", help="Use these although they look like identifiers.")]
Nominal = Annotated[list[str] | None, Option(metavar="COLUMNS", help="These hold codes, not quantities.")]
Encoding = Annotated[str | None, Option(help="Encoding of a text file. [default: utf-8]")]
Sheet = Annotated[str | None, Option(help="Sheet of an Excel workbook. [default: the largest]")]
Header = Annotated[bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")]
Delimiter = Annotated[str | None, Option(help="Column separator, if it is not found.")]
Decimal = Annotated[str | None, Option(help="Decimal mark, if the file leaves it open.")]

OF_TASK = ("target", "positive", "groups", "drop", "keep", "nominal")
OF_FILE = ("encoding", "sheet", "header", "delimiter", "decimal")


def reading_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that are options for reading and were given."""
    return {name: arguments[name] for name in (*OF_TASK, *OF_FILE) if arguments[name] not in (None, [])}
