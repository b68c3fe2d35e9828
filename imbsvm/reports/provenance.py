"""Where the results came from, and what is missing or doubtful among them."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from imbsvm.experiments.results import Record, Results
from imbsvm.reports.names import counted, listed, method_label
from imbsvm.reports.tables import Cell, Table


@dataclass(frozen=True)
class Provenance:
    facts: dict[str, str]
    protocols: list[str]
    methods: Table
    doubtful: list[str]
    checksums: Table


def gaps(results: Results) -> list[str]:
    """A line per experiment, method and reason for having no result."""
    tasks = defaultdict(list)
    for gap in results.gaps:
        tasks[gap.status, gap.experiment, gap.method, gap.reason].append(gap.dataset)
    return [
        f"{status.capitalize()}: {method_label(method)} in {experiment}, on {listed(dict.fromkeys(names), 6)}: {reason}"
        for (status, experiment, method, reason), names in sorted(tasks.items())
    ]


def provenance(results: Results) -> Provenance:
    known = results.provenance
    facts = {
        "Seeds": ", ".join(map(str, known["seeds"])),
        "Run time": f"{_duration(known['wall_seconds'])} in {counted(len(results.runs), 'run')}; "
        f"{_duration(known['fit_seconds'])} of fitting, summed over workers",
        "Fits": f"{known['fits']:,} (grid cells times folds), of which {known['unconverged']:,} did not converge and "
        f"{known['failed_fits']:,} failed",
        "Machine": "; ".join(known["machines"]),
        "Versions": "; ".join(f"{name} {version}" for name, version in known["versions"].items()),
    }
    by_method: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in results.records:
        by_method[record.experiment, record.method].append(record)
    reconstructed = {record.method for record in results.records if record.reconstructed}
    counts = ("seconds", "fits", "unconverged", "failed_fits")
    rows = [
        [Cell(experiment), Cell(method_label(method, reconstructed)), Cell(len(records), format=",")]
        + [Cell(sum(getattr(record, name) for record in records), format=",.0f") for name in counts]
        for (experiment, method), records in sorted(by_method.items())
    ]
    header = ["Experiment", "Method", "Results", "Seconds", "Fits", "Unconverged", "Failed"]
    checksums = [[Cell(task), Cell(checksum)] for task, checksum in known["checksums"].items()]
    return Provenance(
        facts,
        list(dict.fromkeys(f"{r.experiment}: {r.protocol.label}. {r.protocol.describe()}" for r in results.records)),
        Table("work", "Work per method.", header, rows, keys=2),
        [
            f"{r}: {r.unconverged:,} unconverged ({r.unconverged_evaluation:,} of them scored), "
            f"{r.failed_fits:,} failed. {r.first_error}"
            for r in results.records
            if r.unconverged or r.failed_fits
        ],
        Table("checksums", "A digest of each task's features and labels.", ["Dataset", "Checksum"], checksums, keys=2),
    )


def _duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))
