"""WER and term errors with no correction, a raw LLM and a guarded one, on as much as time allows.

The LLM is the one in DICTALOOP_LLM_URL and DICTALOOP_LLM_MODEL. The examples, and how doubtful a passage must
be to be sent, come from the tune set. Each test dictation is finished in every mode before the next begins.
"""

import argparse
import shelve
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from correction.case import Case
from correction.drafting import correct
from correction.edits import Edit, settle
from correction.llm import Llm, Usage
from correction.proposers.proofreading import MODES, LlmStage, Proofreader, passages, word_doubts
from correction.release import Release
from correction.stages import Corrections
from correction.words.language import is_known
from dictaloop.commands.examples import add_scores_option, hear_examples
from lm_training.corrections.examples import mine_examples
from lm_training.corrections.lessons import Lesson
from scoring.manifests import read_manifest
from scoring.scores import score


def unguarded(case: Case, edits: list[Edit]) -> str:
    taken: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.first, edit.last)):
        if not taken or edit.first >= taken[-1].last:
            taken.append(replace(edit, applied=True))
    return " ".join(word.text for word in settle(case.words, taken)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with tune.jsonl and test.jsonl")
    parser.add_argument("--release", type=Path, help="draft with this release's language model")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["zero-shot", "examples"])
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--replies", default="replies", help="a file that keeps the replies for another run")
    add_scores_option(parser)
    args = parser.parse_args()
    if not (llm := Llm.from_environment()):
        parser.error("set DICTALOOP_LLM_URL and DICTALOOP_LLM_MODEL")
    release = Release.load(args.release) if args.release else Release.none()
    is_word = partial(is_known, release.vocabulary, None)
    tune, test = (
        hear_examples(read_manifest(args.data / f"{name}.jsonl"), args.scores) for name in ("tune", "test")
    )
    lessons = [Lesson(Case.open(each.evidence, release.fusion(), {}, {}), each) for each in tune]
    bank = mine_examples(lessons, is_word, ())
    doubt = statistics.median(
        statistics.mean(doubts[first:last])
        for doubts, words in ((word_doubts(x.case, is_word), x.case.texts) for x in lessons)
        for first, last in passages(words, MODES[args.modes[0]].words)
    )

    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    costs: dict[str, Usage] = defaultdict(Usage)
    deadline = time.monotonic() + 60 * args.minutes
    with shelve.open(args.replies) as replies:
        llm = llm.caching_in(replies)
        for example in test:
            case = Case.open(example.evidence, release.fusion(), {}, {})
            texts, spent = {"no correction": " ".join(case.texts)}, {}
            for mode in args.modes:
                stage = LlmStage(llm.model, mode=mode, doubt=doubt)
                guarded = correct(case, Corrections(examples=bank, llm=stage), release.vocabulary, llm)
                if guarded.llm_unreachable:
                    raise SystemExit(guarded.note)
                proposed = Proofreader(stage, bank, {}, is_word).propose(case, llm).edits
                texts |= {f"raw, {mode}": unguarded(case, proposed), f"guarded, {mode}": guarded.text}
                spent[f"guarded, {mode}"] = guarded.usage
            if time.monotonic() > deadline:
                break
            for name, text in texts.items():
                pairs[name].append((example.text, text))
                costs[name] += spent.get(name, Usage())
            report(llm.model, pairs, costs)


def report(model: str, pairs: dict[str, list[tuple[str, str]]], costs: dict[str, Usage]) -> None:
    results = {name: score(own) for name, own in pairs.items()}
    sample = results["no correction"]
    print(f"\n{model}: {len(sample.recordings)} dictations, {sample.words} words, {sample.terms} terms")
    for name, scores in results.items():
        missed = sum(len(each.missed_terms) for each in scores.recordings)
        line = f"{name:28} WER {scores.wer:6.2%}  term errors {missed:3}  critical {scores.critical_errors:3}"
        print(line, costs[name] if costs[name].calls else "", flush=True)


if __name__ == "__main__":
    main()
