"""Critical words: those whose loss changes care. The guard, the gate and the editor share this one list."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from formatting.english.tables import word_set
from scoring.alignment import Alignment, align
from scoring.dosage import FREQUENCIES, TIME_UNITS, UNITS, is_number
from scoring.normaliser import normalise
from scoring.terms import Lexicon

# As the normaliser leaves them: "doesn't" is "does not", and "nontender" is "non tender".
WORDS = {
    "number": word_set(
        "half halves quarter quarters thirds double triple dozen hundred hundreds thousand thousands "
        "million point minus plus less greater fewer"
    ),
    "unit": UNITS | TIME_UNITS,
    "frequency": FREQUENCIES,
    "negation": word_set(
        "no not non none nor neither never nothing nobody nowhere nil nope nah uhuh without deny denies "
        "denied denying negative positive absent absence lack lacks lacked lacking free refuse refuses "
        "refused decline declines declined stop stopped discontinue discontinued withhold withheld avoid "
        "exclude excludes excluded unable unlikely unremarkable unchanged unknown unaffected unresponsive "
        "unconscious unstable uncontrolled uncomplicated unlabored unsuccessful untreated abnormal "
        "afebrile asymptomatic atraumatic atypical anicteric acyanotic asymmetric asymmetrical irregular "
        "inoperable intolerant incontinent inadequate insufficient painless contraindicated nka nkda npo"
    ),
    "side": word_set(
        "left right leftward rightward bilateral bilaterally unilateral unilaterally ipsilateral "
        "contralateral od os ou"
    ),
    "sex": word_set(
        "he she him her his hers himself herself male males female females man men woman women boy boys "
        "girl girls gentleman lady mister missus miss ms transgender"
    ),
}
KINDS = {word: kind for kind, words in WORDS.items() for word in words}
NOT_MEDICAL = ("hypothes", "hypothet", "hypocri", "hyperlink", "hyperbol")


class CriticalError(NamedTuple):
    """One critical word that was changed, lost (no hypothesis) or added (no reference)."""

    kind: str
    reference: str
    hypothesis: str


def critical_kind(word: str, lexicon: Lexicon | None = None) -> str | None:
    """Why a word is critical, if it is. Takes a word as it was typed or heard: "Doesn't", "five", "mg"."""
    if word.lower() == "mm":  # Alone it would be dropped as a hesitation.
        return "unit"
    return next(filter(None, critical_kinds(normalise(word), lexicon)), None)


def critical_kinds(words: Sequence[str], lexicon: Lexicon | None = None) -> list[str | None]:
    """The kind of each normalised word. A drug name such as "folic acid" is critical as a whole."""
    kinds = [_kind(word) for word in words]
    for term in (lexicon or Lexicon.default()).find(words, only="drug"):
        kinds[term.start : term.end] = [kind or "drug" for kind in kinds[term.start : term.end]]
    return kinds


def critical_changes(before: str, after: str, lexicon: Lexicon | None = None) -> list[CriticalError]:
    """What an edit does to critical words: nothing, if the list is empty. Give it a few words of context."""
    return critical_errors(align(before, after), lexicon)


def critical_errors(alignment: Alignment, lexicon: Lexicon | None = None) -> list[CriticalError]:
    return list(_errors(alignment, lexicon)) if alignment.errors else []


def _errors(alignment: Alignment, lexicon: Lexicon | None) -> Iterator[CriticalError]:
    """Pairs the critical words within each stretch of errors, so that "left" for "right" counts once."""
    said = list(zip(alignment.reference, critical_kinds(alignment.reference, lexicon), strict=True))
    heard = list(zip(alignment.hypothesis, critical_kinds(alignment.hypothesis, lexicon), strict=True))
    for equal, run in groupby(alignment.operations, lambda operation: operation.kind == "equal"):
        if equal:
            continue
        operations = list(run)
        lost = [(word, kind) for step in operations for word, kind in said[step.reference] if kind]
        added = [(word, kind) for step in operations for word, kind in heard[step.hypothesis] if kind]
        for (old, old_kind), (new, new_kind) in zip_longest(lost, added, fillvalue=("", "")):
            # A "no" that lands among other wrong words may now deny something else, so it counts even then.
            if old != new or old_kind == "negation":
                yield CriticalError(old_kind or new_kind, old, new)


def _kind(word: str) -> str | None:
    if is_number(word):
        return "number"
    if word.startswith(("hyper", "hypo")) and not word.startswith(NOT_MEDICAL):
        return "hyper/hypo"
    return KINDS.get(word)
