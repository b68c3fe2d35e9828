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


@lru_cache(maxsize=4)
def combinations(paper: Paper) -> list[Combination]:
    """The shipped one first. Empty if no other reading was run."""
    options = [[method, *readings] for method, readings in paper.alternatives.items()]
    chosen = [dict(zip(paper.alternatives, ids, strict=True)) for ids in product(*options)] if options else []
    papers = [paper.read_as(readings) for readings in chosen]
    return [Combination(r, read, {a.id: a for a in questions(read)}) for r, read in zip(chosen, papers, strict=True)]


def with_readings(paper: Paper, answer: Answer) -> Answer:
    """The answer, with a line on what it is under the other readings."""
    others = [each.answers[answer.id] for each in combinations(paper)]
    if not others:
        return answer
    words = Counter(other.answer for other in others)
    if len(words) > 1:
        line = f"The answer depends on our readings of the reconstructed methods. Of {len(others)} combinations, "
        line += f"{listed(f'{count} give “{word}”' for word, count in words.items())}."
    elif any(other.evidence != answer.evidence for other in others):
        line = f"The answer is the same under all {len(others)} combinations of our readings, but the figures vary."
    else:
        line = "Our readings of the reconstructed methods have no bearing on this."
    return replace(answer, evidence=[*answer.evidence, line])


def sentence(paper: Paper) -> str:
    """For the paper's verdict."""
    if not (found := combinations(paper)):
        return ""
    changing = [a for key, a in found[0].answers.items() if any(each.answers[key].answer != a.answer for each in found)]
    under = f"{len(found)} combinations of our readings of the reconstructed methods"
    if not changing:
        return f"Each answer is the same under all {under}."
    return f"Among {under}, the answer changes for {listed(answer.claim or answer.question for answer in changing)}."


def standings(paper: Paper) -> Iterator[str]:
    """For each ranking, what holds of the proposed method under every combination, and what under some only."""
    found, method = combinations(paper), paper.proposed or ""
    for title, *case in paper.ranked():
        rankings = [r for each in found if (r := each.paper.ranking(*case)) and method in r.mean_ranks]
        if not rankings or len(rankings) < len(found):
            continue
        places = [ranking.place(method) for ranking in rankings]
        text = f"{title}: {paper.heading} takes place {min(places)} under "
        if min(places) == max(places):
            text += f"all {len(found)} combinations."
        else:
            text += f"{places.count(min(places))} of the {len(found)} combinations, and at worst place {max(places)}."
        beaten = Counter(paper.label(other) for ranking in rankings for other in ranking.beaten_by(method))
        leads = [f"{other} under {'all' if n == len(found) else n}" for other, n in beaten.most_common()]
        yield f"{text} It is significantly ahead of {listed(leads) or 'no method under any'}."
