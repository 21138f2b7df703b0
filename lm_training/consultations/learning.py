"""Learns from labelled turns and Crowd-R's notes: the speaker model, and the examples that the LLM sees."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from correction.case import Case
from correction.consultations.consulting import Consulting
from correction.consultations.labelling import MODES, Labeller, asks
from correction.consultations.notes import NoteExample, NotePrompt, sections_of
from correction.consultations.speakers import SENTENCE_END, learn_speakers, sample_visits
from correction.consultations.support import EXTRACTS, check_note
from correction.consultations.turns import retold
from correction.llm import Llm, LlmUnreachable
from correction.release import Release
from lm_training.consultations.gate import is_no_worse, measure_notes
from lm_training.material import Example, Material, Progress
from scoring.normaliser import MARKUP
from scoring.speakers import Turn, is_consultation, read_turns, score_speakers, write_turns

MOST_WORDS = 1_000_000  # The speaker model gains little from more.
MOST_PASSAGES, PASSAGE_LINES, LONGEST_LINE = 200, 8, 25
LONGEST_EXAMPLE = 900  # words of a transcript that is shown with its note
MOST_TRIED = 8  # tune consultations that the LLM is tried on


def learn_consulting(
    material: Material, leaked: Collection[str], release: Release, llm: Llm | None, progress: Progress
) -> Consulting | None:
    """None if no text has speakers. Each use of the LLM has to earn its place on the tune set."""
    pairs = [pair for pair in material.pairs if is_consultation(pair.labelled) and pair.text not in leaked]
    texts = [d.text for d in (*material.clinic, *material.base) if not d.written and d.text not in leaked]
    texts = [*dict.fromkeys([*(pair.labelled for pair in pairs), *filter(is_consultation, texts)])]
    if not texts:
        return None
    progress("learning who speaks", 0)
    visits = [*_within_budget(texts)]
    # Other engines punctuate and drop words in their own way, so their drafts are learned as well.
    drafts = [retold(read_turns(p.labelled), text.split()) for p in pairs for text in p.hypotheses.values()]
    learned = Consulting(learn_speakers([*visits, *drafts]))
    tune = [example for example in material.tune if is_consultation(example.labelled)][:MOST_TRIED]
    if not (llm and tune):
        return learned
    progress("trying the LLM on speakers", 0)
    learned = _choose_labeller(learned, example_bank(visits), tune, release, llm)
    progress("trying examples of notes", 0)
    return replace(learned, note=_choose_prompt(pairs, tune, llm))


def _within_budget(texts: Sequence[str]) -> Iterator[list[Turn]]:
    words = 0
    for text in texts:
        if words < MOST_WORDS:
            yield read_turns(text)
        words += len(text.split())


def example_bank(visits: Sequence[Sequence[Turn]]) -> list[str]:
    """Short passages in which the speaker changes, spread over the visits, one sentence a line."""
    passages = []
    for visit in visits or sample_visits():
        lines = [line for turn in visit for line in _sentences(turn)]
        for start in range(0, len(lines), PASSAGE_LINES):
            own = lines[start : start + PASSAGE_LINES]
            if len({line.role for line in own}) > 1 and all(len(line.words) <= LONGEST_LINE for line in own):
                passages.append(write_turns(own))
    if not passages and visits:
        return example_bank([])
    return passages[:: 1 + len(passages) // MOST_PASSAGES]


def _sentences(turn: Turn) -> Iterator[Turn]:
    """Crowd-T types no punctuation, but the end of a turn is surely the end of a sentence."""
    words, start = MARKUP.sub(" ", turn.text.lower()).split(), 0
    for at, word in enumerate(words, 1):
        if SENTENCE_END.search(word):
            yield Turn(turn.role, words[start:at])
            start = at
    if rest := words[start:]:
        yield Turn(turn.role, [*rest[:-1], rest[-1].rstrip(",") + ("?" if asks(rest) else ".")])


def _choose_labeller(
    learned: Consulting, bank: list[str], tune: Sequence[Example], release: Release, llm: Llm
) -> Consulting:
    cases = [Case.open(each.evidence, release.fusion(each.author), each.hypotheses, {}) for each in tune]
    rivals = {"no LLM": learned}
    rivals |= {mode: replace(learned, labeller=Labeller(llm.model, mode, bank)) for mode in MODES}
    trials = {}
    for name, rival in rivals.items():
        pairs = []
        for example, case in zip(tune, cases, strict=True):
            assigned = rival.assign(case.words, case.evidence, example.reader(llm))
            if assigned.unreachable:
                return learned
            pairs.append((example.labelled, write_turns(assigned.turns)))
        trials[name] = score_speakers(pairs).right_speaker
    return replace(rivals[max(trials, key=trials.__getitem__)], trials=trials)


def _choose_prompt(pairs: Sequence[Example], tune: Sequence[Example], llm: Llm) -> NotePrompt:
    """The example is a short visit whose note has the fewest flags, so that it teaches no invention."""
    usual = NotePrompt()
    fit = [
        pair
        for pair in pairs
        if len(pair.labelled.split()) <= LONGEST_EXAMPLE
        and sections_of(pair.note)
        and EXTRACTS not in pair.note
    ]
    if not fit or not (noted := [example for example in tune if example.note]):
        return usual
    best = min(fit, key=lambda pair: len(check_note(pair.note, pair.labelled).flags))
    own = NotePrompt(examples=[NoteExample(best.labelled, sections_of(best.note))])
    try:
        new, old = (measure_notes(prompt, noted, llm) for prompt in (own, usual))
    except LlmUnreachable:
        return usual
    return own if is_no_worse(new, old) else usual
