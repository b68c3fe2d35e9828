"""The paper that proposes RIFSVM."""

from imbsvm.papers.rifsvm import claims, figures, findings
from imbsvm.papers.tasks import finding_on_tasks, task_table
from imbsvm.reports import paper
from imbsvm.reports.render.blocks import Answer, Drawing, Table

TASKS_TABLE = 2


class Paper(paper.Paper):
    title = "Relative Density-Based Intuitionistic Fuzzy SVM for Class Imbalance Learning"

    def benchmarks(self) -> dict[str, str]:
        return {"rifsvm": "Table 3"}

    def metrics(self, experiment: str) -> list[str]:
        return [*super().metrics(experiment), "roc_auc"]

    def caption(self, experiment: str) -> str:
        auc = "The paper's “AUC” is the balanced accuracy; ROC AUC is the area under the curve."
        if experiment == "rifsvm_synthetic":
            return f"The tasks are synthetic. {auc}"
        return f"{auc} The task glass-alt is a second reading of glass, and is neither judged nor ranked."

    def claims(self) -> list[Answer]:
        return claims.claims(self)

    def caveats(self) -> list[str]:
        return claims.caveats(self)

    def doubtful_tasks(self) -> list[str]:
        return ["uci/glass", "uci/wine"]

    def findings(self) -> list[str]:
        return [*findings.findings(), finding_on_tasks(self.name, TASKS_TABLE)]

    def other_tables(self) -> list[Table]:
        return [task_table(self, TASKS_TABLE)]

    def figures(self) -> list[Drawing]:
        return figures.figures(self)
