"""Whether the answers to a paper's claims rest on how we read the methods that we had to reconstruct."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

from imbsvm.reports.claims import questions
from imbsvm.reports.paper import Paper
from imbsvm.reports.render.blocks import Answer
from imbsvm.wording import listed


@dataclass(frozen=True)
class Combination:
    """One reading of each method that has several, with the paper's results and answers under them."""

    readings: dict[str, str]  # by method; the method's own id stands for the reading that is shipped
    paper: Paper
    answers: dict[str, Answer]

    def standing(self, experiment: str, metric: str) -> tuple[int, list[str]] | None:
        """The proposed method's place and the methods that it is significantly ahead of, if it is ranked."""
        ranking, method = self.paper.ranking(experiment, metric), self.paper.proposed
        return (
            (ranking.place(method), ranking.beaten_by(method))
            if ranking and method and method in ranking.mean_ranks
            else None
        )


@lru_cache(maxsize=4)
def combinations(paper: Paper) -> list[Combination]:
    """The shipped one first. Empty if no other reading was run."""
    options = [[method, *readings] for method, readings in paper.alternatives.items()]
    chosen = [dict(zip(paper.alternatives, ids, strict=True)) for ids in product(*options)] if options else []
    papers = [paper.read_as(readings) for readings in chosen]
    return [Combination(r, read, {a.id: a for a in questions(read)}) for r, read in zip(chosen, papers, strict=True)]


def varied(paper: Paper) -> str:
    return listed(map(paper.label, paper.alternatives))


def _all(paper: Paper) -> str:
    return f"{len(combinations(paper))} combinations of our readings of {varied(paper)}"


def with_readings(paper: Paper, answer: Answer) -> Answer:
    """The answer, with a line on what it is under the other readings."""
    others = [each.answers[answer.id] for each in combinations(paper)]
    if not others:
        return answer
    words = Counter(other.answer for other in others)
    if len(words) > 1:
        counts = listed(f"“{word}” under {count}" for word, count in words.items())
        line = f"The answer is {counts} of the {_all(paper)}."
    elif any(other.evidence != answer.evidence for other in others):
        line = f"The answer is the same under all {_all(paper)}, but the figures vary."
    else:
        line = f"Our readings of {varied(paper)} have no bearing on this."
    return replace(answer, evidence=[*answer.evidence, line])


def sentence(paper: Paper) -> str:
    """For the paper's verdict."""
    if not (found := combinations(paper)):
        return ""
    changing = [a for key, a in found[0].answers.items() if any(each.answers[key].answer != a.answer for each in found)]
    if not changing:
        return f"Each answer is the same under all {_all(paper)}."
    return f"Among the {_all(paper)}, the answer changes for {listed(a.claim or a.question for a in changing)}."


def standings(paper: Paper) -> Iterator[str]:
    """For each ranking, what holds of the proposed method under every combination, and what under some only."""
    found = combinations(paper)
    for title, *case in paper.ranked():
        known = [standing for each in found if (standing := each.standing(*case))]
        if not known or len(known) < len(found):
            continue
        places = [place for place, _ in known]
        text = f"{title}: {paper.heading} takes place {min(places)} under "
        if min(places) == max(places):
            text += f"all {len(found)} combinations."
        else:
            text += f"{places.count(min(places))} of the {len(found)} combinations, and at worst place {max(places)}."
        beaten = Counter(paper.label(other) for _, others in known for other in others)
        leads = [
            f"of {listed(other for other in beaten if beaten[other] == n)} under {'all' if n == len(found) else n}"
            for n in sorted(set(beaten.values()), reverse=True)
        ]
        yield f"{text} It is significantly ahead {', and '.join(leads) or 'of no method under any'} of them."
