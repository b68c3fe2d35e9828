"""Statistics, tables, figures and web pages made from stored results."""

from os import PathLike
from pathlib import Path


def write_report(directory: str | PathLike[str]) -> Path:
    """Write `directory/report/` from the results stored in `directory`, and return the path of its page."""
    from imbsvm.reports import comparison

    if comparison.handles(Path(directory)):
        return comparison.write(Path(directory))
    from imbsvm.reports.report import write

    return write(Path(directory))
