"""How much a paper's scores gain from choosing parameters on the rows that are scored."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from imbsvm.experiments.results import Results
from imbsvm.grid import Grid
from imbsvm.reports import published, stats
from imbsvm.reports.names import counted, method_label, task_label
from imbsvm.reports.standings import score_table
from imbsvm.reports.style import COLUMN, FAINT, looks, new_figure, styled
from imbsvm.reports.tables import Cell, Table

PAPERS = {"rifsvm": "rifsvm", "wgmm_linear": "wgmm"}  # experiment -> the method that its paper proposes
NESTED, TUNED_ON_ALL = "_nested", "_tuned_on_all"  # endings of the audit's experiments
STAGES = {"": "Paper's protocol", TUNED_ON_ALL: "Tuned on all rows", NESTED: "Nested"}


@dataclass(frozen=True)
class Flattery:
    experiment: str
    scores: pd.DataFrame  # G-means; tasks by (stage, method), for the tasks that have all of them
    cells: dict[str, int]  # the size of each method's grid
    protocols: str

    @classmethod
    def of(cls, results: Results, experiment: str) -> "Flattery | None":
        records = {stage: results.select(experiment + stage) for stage in STAGES}
        if not all(records.values()):
            return None
        methods = [PAPERS[experiment], published.CONTROL]
        scores = pd.concat({stage: score_table(records[stage]).reindex(columns=methods) for stage in STAGES}, axis=1)
        cells = {record.method: len(Grid.of(record.grid)) for record in records[NESTED]}
        protocols = (
            f"{STAGES['']}: {records[''][0].protocol.describe()} Nested: {records[NESTED][0].protocol.describe()} "
            f"{STAGES[TUNED_ON_ALL]}: the parameters that the paper's protocol chose, on the nested run's folds."
        )
        return cls(experiment, scores.dropna(), cells, protocols) if len(scores.dropna()) else None

    @property
    def methods(self) -> list[str]:
        return [PAPERS[self.experiment], published.CONTROL]

    @property
    def title(self) -> str:
        return ("Linear " if self.experiment.endswith("linear") else "") + method_label(self.methods[0])

    @property
    def gain(self) -> pd.DataFrame:
        return self.scores[TUNED_ON_ALL] - self.scores[NESTED]

    def sentence(self) -> str:
        proposed, control = self.methods
        gains = [
            f"{self.gain[method].mean():+.1f} points for {name} ({counted(self.cells[method], 'cell')}; "
            f"{_tested(self.scores[TUNED_ON_ALL][method], self.scores[NESTED][method])})"
            for method, name in ((proposed, method_label(proposed)), (control, "the class-weighted control"))
        ]
        paper, nested = self.scores[""], self.scores[NESTED]
        return (
            f"{self.title}, {counted(len(self.scores), 'task')}: tuning on the scored rows changes the mean G-mean by "
            f"{gains[0]} and by {gains[1]}. {method_label(proposed)} minus the control is "
            f"{(paper[proposed] - paper[control]).mean():+.1f} points under the paper's protocol, and "
            f"{(nested[proposed] - nested[control]).mean():+.1f} under nested cross-validation "
            f"({_tested(nested[proposed], nested[control])})."
        )

    def table(self) -> Table:
        columns = {"Published": published.wide(self.experiment, "g_mean")[self.methods[0]].reindex(self.scores.index)}
        for method, prefix in zip(self.methods, ("", "Control: "), strict=True):
            columns |= {prefix + heading: self.scores[stage][method] for stage, heading in STAGES.items()}
            columns[f"{prefix}Gain"] = self.gain[method]
        frame = pd.DataFrame(columns)
        frame.loc["Mean"] = frame.mean()
        rows = [
            [Cell(task_label(task)), *(Cell(v, format="+.1f" if "Gain" in name else ".1f") for name, v in row.items())]
            for task, row in frame.iterrows()
        ]
        caption = f"{self.title} and the control: G-mean in per cent. The gain is tuned on all rows minus nested."
        return Table(f"selection_{self.experiment}", caption, ["Task", *frame.columns], rows, notes=[self.protocols])

    @styled()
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


def _tested(first: pd.Series, second: pd.Series) -> str:
    """Wins and losses of the first over the tasks, with Wilcoxon's test where there are several."""
    text = f"higher on {(first > second + 1e-9).sum()}, lower on {(first < second - 1e-9).sum()}"
    if len(first) < 2:
        return text
    versus = stats.rank(pd.DataFrame({"first": first, "second": second}), control="first").versus["second"]
    return f"{text}, Wilcoxon {stats.format_p(versus.p)}"
