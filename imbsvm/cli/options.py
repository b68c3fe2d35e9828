"""The options that several commands share. One line here gives an option to all of them."""

import ast
import json
import re
from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

Command = Callable[..., None]


def _text(metavar: str, help: str) -> Any:
    return Annotated[str | None, Option(metavar=metavar, help=help)]


def _list(metavar: str, help: str) -> Any:
    return Annotated[list[str] | None, Option(metavar=metavar, help=help)]


def _flag(flags: str, help: str) -> Any:
    return Annotated[bool | None, Option(flags, help=help)]


# By the keywords of `imbsvm.datasets.inspect`. An entry no_NAME sets NAME to False.
OF_TASK = {
    "target": _text("COLUMN", "The labels, by name or number from 1. [default: the last column]"),
    "positive": _text("A,B", "The labels of the class to detect. [default: the rarer of two]"),
    "negative": _text("A,B", "The labels of the other class. [default: the rest]"),
    "groups": _text("COLUMN", "Rows that agree in it stay in one fold. [default: an identifier that repeats]"),
    "no_groups": _flag("--no-groups", "Do not group the rows by an identifier."),
    "time": _text("COLUMN", "Test on rows that are later in it. [default: dates in whose order the rows are]"),
    "no_time": _flag("--no-time", "Do not order the rows by their dates."),
    "date_order": _text("dmy|mdy|ymd", "Where day, month and year stand, if the dates leave it open."),
    "no_given_folds": _flag("--no-given-folds", "Draw new folds for a folder of KEEL's training and test files."),
    "drop": _list("COLUMNS", "Leave these columns out."),
    "keep": _list("COLUMNS", "These are features, although they look like identifiers."),
    "nominal": _list("COLUMNS", "These hold codes, not quantities."),
}
OF_FILE = {
    "encoding": _text("NAME", "The encoding of a text file. [default: utf-8]"),
    "sheet": _text("NAME", "The sheet of a workbook, or the variables of a MATLAB file. [default: the largest sheet]"),
    "header": _flag("--header/--no-header", "Whether the first row names the columns."),
    "delimiter": _text("CHARACTER", "The column separator, if it is not found."),
    "decimal": _text("MARK", "The decimal mark, if the file leaves it open."),
}
OF_NEW_ROWS = {
    "allow_missing": _flag("--allow-missing", "Go on however many cells are blank or hold unknown words."),
}

# By the keywords of `imbsvm.compare`.
METRIC = {"metric": _text("NAME", "The metric that tunes and ranks, such as mcc or roc_auc. [default: g_mean]")}
OF_COMPARISON = METRIC | {
    "methods": _list(
        "A,B",
        "Built-in ids, package.module.Class or file.py:Name. The word default stands for the two papers' methods and "
        "five everyday rivals, and all for every built-in method. [default: default]",
    ),
    "grids": Annotated[
        list[str] | None,
        Option("--grid", metavar="[METHOD=]GRID", help="""A grid such as 'SVC={"C": [1, 10]}'. Repeatable."""),
    ],
    "paper_grids": _flag("--paper-grids", "Search the papers' full grids."),
    "folds": Annotated[int | None, Option(min=2, help="The number of outer folds. [default: 5]")],
    "repeats": Annotated[int | None, Option(min=1, help="Their repetitions. [default: 2, or 1 from 5,000 rows]")],
    "seed": Annotated[int | None, Option(help="The seed of the folds and the models. [default: 0]")],
    "test": _text("FILE", "Score on the rows of this file, in place of folds."),
    "split_duplicates": _flag("--split-duplicates", "Let copies of a row fall into different folds."),
    "tune_on_all": _flag("--tune-on-all", "Tune on all rows of a large file, and not on a sample."),
    "out": Annotated[Path | None, Option(help="The results folder. [default: out/compare/ and the file's name]")],
    "workers": Annotated[int | None, Option(min=0, help="The number of processes. [default: one per core]")],
}
OF_REPORT = {
    "focus": _text("METHOD", "The method that the report is about."),
    "published": _text("TABLE", "Published scores to set beside ours, with verdicts."),
}
OF_STUDY = OF_REPORT | {
    "ablate": _list("NAME=VALUE", "Also run the focus method with this parameter fixed. Repeatable."),
    "label_noise": _text("0,0.1,0.2", "Shares of the rare class's training labels to flip, with as many of the other."),
}


def _grids(arguments: list[str]) -> dict[str, Any]:
    """Each grid, written as in Python or in JSON, by the name of its method, which may be empty."""
    grids = {}
    for argument in arguments:
        name, text = re.findall(r"(?s)\A(?:([^{]*?)=)?(.*)", argument)[0]
        try:
            grids[name.strip()] = ast.literal_eval(text.strip())
        except (ValueError, SyntaxError):
            try:
                grids[name.strip()] = json.loads(text)
            except ValueError:
                raise ValueError(f"""Cannot read --grid {argument}. Write it like 'SVC={{"C": [1, 10]}}'.""") from None
    return grids


def _shares(text: str) -> list[float]:
    try:
        return [float(share) for share in text.split(",")]
    except ValueError:
        raise ValueError(f"--label-noise takes shares such as 0,0.1,0.2, not {text!r}.") from None


_PARSERS: dict[str, Callable[[Any], Any]] = {"grids": _grids, "label_noise": _shares}


def with_options(options: dict[str, Any]) -> Callable[[Command], Command]:
    """A decorator for a command that ends in `**keywords`. Those receive whichever of the options were given."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def extended(**arguments: Any) -> None:
            given = {name: value for name in options if (value := arguments.pop(name)) not in (None, [])}
            for name in [name.removeprefix("no_") for name in given if name.startswith("no_")]:
                if name in given:
                    raise ValueError(f"--{name} and --no-{name} contradict each other. Give only one of them.")
                given[name] = not given.pop(f"no_{name}")
            command(
                **arguments, **given | {name: parse(given[name]) for name, parse in _PARSERS.items() if name in given}
            )

        own = [p for p in signature(command).parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
        added = [Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=a) for name, a in options.items()]
        vars(extended)["__signature__"] = signature(command).replace(parameters=own + added)
        extended.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return extended

    return decorate
