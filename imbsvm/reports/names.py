"""How methods, metrics, tasks and parameters are written, and the notes that go wherever results appear."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from imbsvm import conf
from imbsvm.datasets import SUITES
from imbsvm.metrics import METRICS
from imbsvm.wording import listed, printable

if TYPE_CHECKING:
    from imbsvm.experiments.results import Entry

CONTROL, UNWEIGHTED = "weighted_svm", "svm"
MARK = "†"
RECONSTRUCTED = f"{MARK} Reconstructed: the method's original text was not available, so part of its formula is ours."
QUICK = "Quick run: reduced tasks, grids and repetitions; not a reproduction."
NOISE = (
    "Label noise flips that share of the rarer class's training labels, and as many of the other class's. Test labels "
    "are never changed."
)


def method_label(method: str) -> str:
    """The printed name of a shipped method. Any other id is printed as it is."""
    return printable(conf.methods().get(method, {}).get("label", method))


def method_labels(entries: Iterable["Entry"]) -> dict[str, str]:
    """The printed name of each job's method, marked if it is reconstructed. Methods that share one go by their ids."""
    by_method = {entry.method: entry for entry in entries}
    given = {method: entry.label or method for method, entry in by_method.items()}
    return {
        method: printable(label if list(given.values()).count(label) == 1 else method)
        + (MARK if by_method[method].reconstructed else "")
        for method, label in given.items()
    }


def metric_label(metric: str) -> str:
    return METRICS[metric].label if metric in METRICS else metric


def in_prose(metric: str) -> str:
    """A metric's label inside a sentence: "balanced accuracy", but "G-mean"."""
    label = metric_label(metric)
    return label.lower() if label[1:2].islower() else label


def a_metric(metric: str) -> str:
    """With its article: "a G-mean", "an F-measure"."""
    label = in_prose(metric)
    return f"{'an' if re.match('[aeiou]|[AEFHILMNOSX][^a-z]', label) else 'a'} {label}"


def task_label(task: str) -> str:
    """A shipped task without its suite, for places that show one suite only."""
    suite, _, name = task.partition("/")
    return printable(name if name and suite in SUITES else task)


def parameters(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {number(value)}" for name, value in params.items())


def number(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else printable(str(value))


def significance(better: Sequence[str], worse: Sequence[str]) -> str:
    """Completes "it is ...", given the methods that it is significantly better and worse than."""
    sides = [
        f"significantly {side} than {listed(them)}" for side, them in (("better", better), ("worse", worse)) if them
    ]
    return ", and ".join(sides) or "not distinguishable from any other method"


def file_name(text: str) -> str:
    """A safe part of a file's name. Text that had to be changed gets a digest, so that two texts never share one."""
    safe = re.sub(r"[^a-z0-9_]", "_", text.lower())[:60]
    return safe if safe == text else f"{safe}_{zlib.crc32(text.encode(errors='replace')):08x}"


def notes(entries: Iterable["Entry"]) -> list[str]:
    """What a reader must be told under any table or figure of these jobs."""
    entries = list(entries)
    protocols = dict.fromkeys(
        entry.protocol.label + ("" if entry.protocol.nested else ", which selects on rows that it scores")
        for entry in entries
    )
    changes = dict.fromkeys(change for entry in entries for change in entry.info.get("overrides", ()))
    lines = [
        QUICK if any(entry.quick for entry in entries) else "",
        f"Protocol: {'; '.join(protocols)}." if protocols else "",
        f"Changed from the shipped setup: {', '.join(changes)}." if changes else "",
        NOISE if any(entry.label_noise for entry in entries) else "",
        *(note for entry in entries for note in entry.info.get("notes", ())),
        RECONSTRUCTED if any(entry.reconstructed for entry in entries) else "",
    ]
    return list(dict.fromkeys(filter(None, lines)))
