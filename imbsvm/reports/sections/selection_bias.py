"""The audit: how much a paper's scores gain from choosing parameters on the rows that are scored."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from imbsvm import conf
from imbsvm.experiments.results import Entry
from imbsvm.grid import Grid
from imbsvm.reports import names, published, stats
from imbsvm.reports.names import CONTROL, method_label, task_label
from imbsvm.reports.render.blocks import Block, Cell, Drawing, Group, Table, Text
from imbsvm.reports.render.figures import COLUMN, FAINT, looks, new_figure
from imbsvm.reports.score_tables import every_score
from imbsvm.reports.study import Study, finished
from imbsvm.wording import counted, listed

NESTED, TUNED_ON_ALL = "_nested", "_tuned_on_all"  # endings of the audit's experiments
STAGES = {"": "Paper's protocol", TUNED_ON_ALL: "Tuned on all rows", NESTED: "Nested"}
KERNELS = {"linear": "Linear", "rbf": "RBF"}
INTRODUCTION = (
    "The papers choose parameters by cross-validation on a whole task, and then score on the same rows. Nested "
    "cross-validation makes that choice again inside each training part, here with the paper's grid, features and "
    "scoring. The gain compares the two on the same test folds. Part of it may be real, since the nested choice sees a "
    "fifth fewer rows. A single task's gain is noisy, and tasks that share a source table are not independent, which "
    "the tests assume."
)


@dataclass(frozen=True)
class SelectionBias:
    """A proposed method and the control, at each stage of the audit."""

    experiment: str
    entries: list[Entry]
    scores: pd.DataFrame  # G-means; tasks by (stage, method), for the tasks that have all of them

    @classmethod
    def of(cls, entries: Sequence[Entry], experiment: str) -> "SelectionBias":
        stages = {stage: [entry for entry in entries if entry.experiment == experiment + stage] for stage in STAGES}
        methods = [published.audited()[experiment], CONTROL]
        tables = {stage: Study(jobs).scores(jobs) if jobs else pd.DataFrame() for stage, jobs in stages.items()}
        scores = pd.concat({stage: table.reindex(columns=methods) for stage, table in tables.items()}, axis=1)
        return cls(experiment, [entry for jobs in stages.values() for entry in jobs], scores.dropna())

    @property
    def methods(self) -> list[str]:
        return [published.audited()[self.experiment], CONTROL]

    @property
    def title(self) -> str:
        """The method, with its kernel if it is audited with several."""
        kernel = conf.experiments()[self.experiment].get("kernel", conf.root()["experiment"]["kernel"])
        several = list(published.audited().values()).count(self.methods[0]) > 1
        return f"{KERNELS[kernel] if several else ''} {method_label(self.methods[0])}".strip()

    @property
    def gain(self) -> pd.DataFrame:
        return self.scores[TUNED_ON_ALL] - self.scores[NESTED]

    def _job(self, stage: str, method: str) -> Entry:
        return next(e for e in self.entries if (e.experiment, e.method) == (self.experiment + stage, method))

    def sentence(self) -> str:
        if self.scores.empty:
            return ""
        proposed, control = self.methods
        gains = [
            f"{self.gain[method].mean():+z.1f} points for {name} "
            f"({counted(len(Grid.of(self._job(NESTED, method).grid)), 'cell')}; "
            f"{_tested(self.scores[TUNED_ON_ALL][method], self.scores[NESTED][method])})"
            for method, name in ((proposed, method_label(proposed)), (control, "the class-weighted control"))
        ]
        paper, nested = self.scores[""], self.scores[NESTED]
        return (
            f"{self.title}, {counted(len(self.scores), 'task')}: tuning on the scored rows changes the mean G-mean by "
            f"{gains[0]} and by {gains[1]}. {method_label(proposed)} minus the control is "
            f"{(paper[proposed] - paper[control]).mean():+z.1f} points under the paper's protocol, and "
            f"{(nested[proposed] - nested[control]).mean():+z.1f} under nested cross-validation "
            f"({_tested(nested[proposed], nested[control])})."
        )

    def blocks(self) -> list[Block]:
        name = f"selection_{self.experiment}"
        every = [
            every_score([r for r in finished(self.entries) if r.experiment == self.experiment + stage], f"{title} (%).")
            for stage, title in STAGES.items()
        ]
        caption = f"{self.title} and the control: the gain on each task."
        return [
            Text(self.title, "heading"),
            Drawing(name, caption, None if self.scores.empty else self.figure),
            Table(name, "", [], []) if self.scores.empty else self.table(name),
            Group(every, "All metrics"),
        ]

    def table(self, name: str) -> Table:
        columns = {"Published": published.wide(self.experiment)[self.methods[0]].reindex(self.scores.index)}
        for method, prefix in zip(self.methods, ("", "Control: "), strict=True):
            columns |= {prefix + heading: self.scores[stage][method] for stage, heading in STAGES.items()}
            columns[f"{prefix}Gain"] = self.gain[method]
        frame = pd.DataFrame(columns)
        frame.loc["Mean"] = frame.mean()
        rows = [
            [Cell(task_label(task)), *(Cell(v, format="+.1f" if "Gain" in key else ".1f") for key, v in row.items())]
            for task, row in frame.iterrows()
        ]
        notes = [
            *(f"{STAGES[stage]}: {self._job(stage, CONTROL).protocol.describe()}" for stage in ("", NESTED)),
            f"{STAGES[TUNED_ON_ALL]}: the parameters that the paper's protocol chose, on the nested run's folds.",
            *(note for note in names.notes(self.entries) if not note.startswith("Protocol")),
        ]
        caption = f"{self.title} and the control: G-mean in per cent. The gain is tuned on all rows minus nested."
        return Table(name, caption, ["Task", *frame.columns], rows, notes=notes)

    def figure(self) -> Figure:
        gain = self.gain.sort_values(self.methods[0])
        figure = new_figure(COLUMN * 1.3, 1.0 + 0.15 * len(gain))
        ax = figure.add_subplot()
        ax.axvline(0, color=FAINT, linewidth=0.8)
        for method, look in looks(self.methods).items():
            ax.plot(gain[method], np.arange(len(gain)), linestyle="", label=method_label(method), **look._asdict())
        ax.set_yticks(np.arange(len(gain)), [task_label(task) for task in gain.index])
        ax.set(xlabel="G-mean gained by tuning on the scored rows (points)", ylim=(-0.7, len(gain) - 0.3))
        ax.grid(axis="y")
        figure.legend(loc="outside upper center", ncols=2)
        return figure


def biases(entries: Sequence[Entry]) -> list[SelectionBias]:
    return [bias for name in published.audited() if (bias := SelectionBias.of(entries, name)).entries]


def blocks(found: Sequence[SelectionBias]) -> list[Block]:
    return [Text(INTRODUCTION), *(Group(bias.blocks()) for bias in found)] if found else []


def against_everyday(study: Study) -> list[str]:
    """How each audited method fares against the control and the classifiers that no paper compared it with."""
    if not (ranking := study.ranking()):
        return []
    rivals = set(published.scores()["method"])
    lines = []
    for method in dict.fromkeys(m for m in published.audited().values() if m in ranking.mean_ranks):
        leads = [
            f"{test.mean_lead:+z.1f} against {study.label(other)} (higher on {test.wins}, lower on {test.losses}, "
            f"{stats.format_p(test.p_holm)})"
            for other, test in stats.versus(ranking.scores, method).items()
            if other not in rivals
        ]
        lead = f" Its mean lead in points, with Wilcoxon-Holm tests, is {listed(leads)}." if leads else ""
        lines.append(f"{study.label(method)} {ranking.standing(method)}.{lead}")
    return lines


def _tested(first: pd.Series, second: pd.Series) -> str:
    """Wins and losses of the first over the tasks, with Wilcoxon's test where there are several."""
    test = stats.versus(pd.DataFrame({"first": first, "second": second}), "first")["second"]
    return f"higher on {test.wins}, lower on {test.losses}" + (
        f", Wilcoxon {stats.format_p(test.p)}" if len(first) > 1 else ""
    )
