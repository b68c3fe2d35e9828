"""What a reader must be told wherever results appear: a quick run, a paper's protocol, a reconstructed method."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports.names import RECONSTRUCTED, counted

QUICK = "Quick run: reduced tasks, grids and repetitions; not a reproduction."


def protocol_notes(entries: Iterable[Entry]) -> list[str]:
    """The labels for results that stem from `entries`, but for the mark of reconstructed methods."""
    entries = list(entries)
    notes = [QUICK] if any(entry.quick for entry in entries) else []
    if protocols := dict.fromkeys(
        entry.protocol.label + ("" if entry.protocol.nested else ", which selects on rows that it scores")
        for entry in entries
    ):
        notes.append(f"Protocol: {'; '.join(protocols)}.")
    return notes


def notes(entries: Iterable[Entry]) -> list[str]:
    entries = list(entries)
    return protocol_notes(entries) + ([RECONSTRUCTED] if any(entry.reconstructed for entry in entries) else [])


def parameters(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {number(value)}" for name, value in params.items())


def number(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def details(record: Record, metric: str) -> str:
    """What stands behind one score: its spread, the chosen parameters and any doubtful fits."""
    value, std = record.score(metric)
    lines = [f"{value:.2f}" + ("" if math.isnan(std) else f" ± {std:.2f}")]
    if best := record.best_params:
        chosen = record.chosen
        often = f" in {chosen.count(best)} of {len(chosen)} splits" if len(chosen) > 1 else ""
        lines += [f"Chosen{often}:", *(parameters({name: value}) for name, value in best.items())]
    else:
        lines.append("Nothing is tuned.")
    if record.unconverged:
        lines.append(f"{counted(record.unconverged, 'fit')} of {record.fits:,} did not converge.")
    if record.failed_fits:
        lines.append(f"{counted(record.failed_fits, 'fit')} of {record.fits:,} failed: {record.first_error}")
    return "\n".join(lines)
