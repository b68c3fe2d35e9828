"""Writing a report into a results folder, without touching a file of the user's."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from imbsvm.experiments import results
from imbsvm.experiments.results import Entry, Record, Results
from imbsvm.outputs import LOCK, MANIFEST, Outputs
from imbsvm.reports import released
from imbsvm.reports.paper import own_paper
from imbsvm.reports.study import Study, finished

StrPath = str | os.PathLike[str]


def write_report(
    directory: StrPath, *, focus: str | None = None, metric: str | None = None, published: StrPath | None = None
) -> Path:
    """Write `directory/report/` from the results stored in `directory`.

    The keywords hold for this one report. Without them, it follows what the latest run asked for.

    Parameters
    ----------
    directory
        A results folder.
    focus
        The id of the method that the report is about.
    metric
        The metric that ranks the methods. It does not change the parameters that were chosen.
    published
        A file of published scores to set beside ours, with verdicts.

    Returns
    -------
    pathlib.Path
        The report's page.

    Raises
    ------
    ValueError
        If the report would replace a file that imbsvm did not write, or that has been changed since.
    """
    from imbsvm.reports.contents import report_on
    from imbsvm.reports.render import page

    found = results.load(Path(directory))
    report = report_on(found, focus, metric, Path(published) if published else None)
    outputs = _outputs(Path(directory))
    outputs.check([page.PAGE])  # the usual obstacle, found before anything is drawn
    outputs.replace(page.files(report))
    return outputs.folder / page.PAGE


def check_report(directory: StrPath, entries: Sequence[Entry]) -> None:
    """Refuse, before anything is fitted, jobs whose report could not be written.

    It also records the files of a report by release 0.1.0 as imbsvm's own, while that release's jobs still show
    which they are.

    Parameters
    ----------
    directory
        The results folder, which need not exist.
    entries
        The jobs that are about to run.

    Raises
    ------
    ValueError
        If the report on the folder's jobs and these would replace a file that imbsvm did not write, or if they name a
        table of published scores that cannot be read.
    """
    for experiment in {entry.experiment for entry in entries if entry.info.get("published")}:
        own_paper(Study([entry for entry in entries if entry.experiment == experiment]))
    outputs = _outputs(Path(directory))
    if _holds_other_files(outputs):
        from imbsvm.reports.contents import report_on
        from imbsvm.reports.render import page

        outputs.check(page.file_names(report_on(_with_requests(Path(directory), entries))))
    outputs.adopt()


def _outputs(directory: Path) -> Outputs:
    folder = directory / "report"
    inherited = released.report_files(folder, results.requests(directory)) if folder.is_dir() else []
    return Outputs(folder, "report", inherited)


def _holds_other_files(outputs: Outputs) -> bool:
    """If it does not, no report can be in the way of anything, and its files need not be named."""
    paths = (path for path in outputs.folder.rglob("*") if path.name not in (LOCK, MANIFEST))
    names = [path.relative_to(outputs.folder).as_posix() for path in paths]
    folders = [
        name for name in ("tables", "figures") if (path := outputs.folder / name).is_dir() and not path.is_symlink()
    ]
    try:
        outputs.check(["index.html", *(name for name in names if name not in folders)])
    except ValueError:
        return True
    return False


def _with_requests(directory: Path, entries: Sequence[Entry]) -> Results:
    """The folder's results as they will stand once the entries have been asked for."""
    found = results.load(directory) if results.requests(directory) else Results(directory, False, [], [], [])
    slots = {entry.slot for entry in entries}
    kept = [entry for entry in (*found.records, *found.gaps) if entry.slot not in slots]
    jobs = results.with_noise_swept([*kept, *entries])
    records, gaps = finished(jobs), [entry for entry in jobs if not isinstance(entry, Record)]
    return replace(found, records=records, gaps=gaps)
