"""The paper that proposes WGMM."""

from imbsvm.papers.tasks import finding_on_tasks, task_table
from imbsvm.papers.wgmm import claims, figures, findings
from imbsvm.reports import paper
from imbsvm.reports.render.blocks import Answer, Drawing, Table

TASKS_TABLE = 1


class Paper(paper.Paper):
    title = "Handling Imbalanced Classification Problems by Weighted Generalization Memorization Machine"
    tests_significance = False

    def benchmarks(self) -> dict[str, str]:
        return claims.KERNELS

    def caption(self, experiment: str) -> str:
        return f"{claims.KERNELS[experiment]}, with the tasks in order of growing imbalance."

    def remark_on_rank(self, experiment: str) -> str:
        return claims.rank_at_high_imbalance(self, experiment) if experiment == "wgmm_rbf" else ""

    def claims(self) -> list[Answer]:
        return claims.claims(self)

    def caveats(self) -> list[str]:
        return ["The paper makes no test of significance, so that question is ours.", *claims.CAVEATS]

    def findings(self) -> list[str]:
        return [*findings.findings(), finding_on_tasks(self.name, TASKS_TABLE)]

    def other_tables(self) -> list[Table]:
        return [claims.memorisation_table(self), task_table(self, TASKS_TABLE)]

    def figures(self) -> list[Drawing]:
        return figures.figures(self)
