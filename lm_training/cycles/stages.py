"""What each stage of correction is worth on the dev set. It is only shown: the tune set does the choosing."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from correction.case import Case
from correction.drafting import Draft, correct
from correction.llm import Llm, LlmUnreachable, Usage
from correction.proposers.proofreading import MODES, LlmStage
from correction.release import Release
from correction.stages import Corrections, Trial
from lm_training.material import Example
from scoring.scores import Scores, score
from scoring.terms import Lexicon
from speech.words import greedy_words

# Each of the LLM's modes costs calls, so they read only the start of the set.
LLM_WORDS = 3000


def compare_stages(
    release: Release, dev: Sequence[Example], lexicon: Lexicon, llm: Llm | None
) -> list[Trial]:
    """Each stage on top of those before it. Raises LlmUnreachable."""
    learned = release.corrections
    cases = [
        Case.open(each.evidence, release.fusion(each.author), each.hypotheses, learned.records)
        for each in dev
    ]

    def scored(corrections: Corrections) -> Scores:
        return _score(dev, (correct(case, corrections, release.vocabulary) for case in cases), lexicon)

    unaided = (
        Draft(
            [word for chunk in each.evidence.chunks for word in greedy_words(chunk)] if each.evidence else []
        )
        for each in dev
    )
    without_llm = replace(learned, llm=None)
    steps = {
        "language model": replace(without_llm, chooser=None, rewriters={}),
        **({"engines": replace(without_llm, rewriters={})} if learned.chooser else {}),
        **({"rewrites": without_llm} if learned.rewriters else {}),
    }
    trials, before = [], _score(dev, unaided, lexicon)
    for stage, corrections in steps.items():
        after = scored(corrections)
        trials.append(Trial.between(stage, "", before, after, enabled=True))
        before = after
    if llm:
        count = bisect_left(list(accumulate(each.words for each in before.recordings)), LLM_WORDS) + 1
        start = Scores(before.recordings[:count])
        trials += _llm_modes(release, dev[:count], cases[:count], start, lexicon, llm)
    return trials


def _llm_modes(
    release: Release,
    dev: Sequence[Example],
    cases: Sequence[Case],
    before: Scores,
    lexicon: Lexicon,
    llm: Llm,
) -> Iterator[Trial]:
    learned = release.corrections
    for mode in MODES:
        if mode.startswith("examples") and not learned.examples:
            continue
        stage = learned.llm if learned.llm and learned.llm.mode == mode else LlmStage(llm.model, mode=mode)
        drafts = []
        for example, case in zip(dev, cases, strict=True):
            reader = llm.caching_in(example.replies)
            drafts.append(correct(case, replace(learned, llm=stage), release.vocabulary, reader))
            if drafts[-1].llm_unreachable:
                raise LlmUnreachable(drafts[-1].note)
        usage = sum((drafted.usage for drafted in drafts), Usage())
        yield Trial.between(
            "llm", mode, before, _score(dev, drafts, lexicon), enabled=stage is learned.llm, usage=usage
        )


def _score(dev: Sequence[Example], drafts: Iterable[Draft], lexicon: Lexicon) -> Scores:
    return score(
        ((example.text, drafted.text) for example, drafted in zip(dev, drafts, strict=True)), lexicon
    )
