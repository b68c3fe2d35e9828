"""The `imbsvm` command. Each subcommand is a function in the module of its name, and imports its work when called."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from imbsvm import __version__

COMMANDS = ("reproduce", "run", "report", "compare", "inspect", "rank", "audit")

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"imbsvm {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Reproduce the RIFSVM and WGMM papers, and compare classifiers on imbalanced data."""
    from imbsvm.cli.console import show_log

    show_log()


for _name in COMMANDS:
    app.command(_name)(getattr(import_module(f"imbsvm.cli.{_name}"), _name))


def main() -> None:
    """Run the command line. Bad input and file errors end it with their message and no traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="imbsvm")
    except (ValueError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
