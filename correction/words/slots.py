"""Lines up several engines' words in slots, each with one reading or none from every engine."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Indel, Levenshtein

from correction.words.tokens import Token

# Beyond this the texts have nothing in common, and one alignment is as good as another.
MOST_CELLS = 20_000

Slot = tuple[Token | None, ...]


def line_up(texts: Sequence[Sequence[Token]]) -> list[Slot]:
    """Give the best engine first: each is laid against all that came before it."""
    slots: list[Slot] = [(token,) for token in texts[0]]
    for width, tokens in enumerate(texts[1:], start=1):
        slots = [(*((None,) * width if at is None else slots[at]), token) for at, token in lay(slots, tokens)]
    return slots


def lay(slots: Sequence[Slot], tokens: Sequence[Token]) -> Iterator[tuple[int | None, Token | None]]:
    """Pairs slots with tokens, in order. Long runs in common are settled first, so the work stays small."""
    heads = [next(filter(None, slot)).key for slot in slots]
    steps = Levenshtein.opcodes(heads, [token.key for token in tokens], score_hint=64)
    runs = [
        (step.src_start + 1, step.dest_start + 1, step.src_end - step.src_start - 2)
        for step in steps
        if step.tag == "equal" and step.src_end - step.src_start > 2
    ]
    slot = token = 0
    for slot_start, token_start, length in [*runs, (len(slots), len(tokens), 0)]:
        for at, found in _lay_closely(slots[slot:slot_start], tokens[token:token_start]):
            yield (None if at is None else slot + at), found
        slot, token = slot_start + length, token_start + length
        yield from zip(range(slot_start, slot), tokens[token_start:token], strict=True)


def _lay_closely(slots: Sequence[Slot], tokens: Sequence[Token]) -> list[tuple[int | None, Token | None]]:
    """The cheapest alignment, where a token matches any reading of a slot and look-alikes attract."""
    if len(slots) * len(tokens) > MOST_CELLS:
        return [*((at, None) for at in range(len(slots))), *((None, token) for token in tokens)]
    readings = [{token.key for token in slot if token} for slot in slots]
    skips = [1.0 if all(slot) else 0.6 for slot in slots]
    totals = [[float(at) for at in range(len(tokens) + 1)]]
    for known, skip in zip(readings, skips, strict=True):
        above = totals[-1]
        row = [above[0] + skip]
        for at, token in enumerate(tokens):
            cost = 0 if token.key in known else 0.9 + 0.5 * min(_distance(token.key, key) for key in known)
            row.append(min(above[at] + cost, above[at + 1] + skip, row[at] + 1))
        totals.append(row)
    pairs: list[tuple[int | None, Token | None]] = []
    slot, at = len(slots), len(tokens)
    while slot or at:
        if slot and totals[slot][at] == totals[slot - 1][at] + skips[slot - 1]:
            slot -= 1
            pairs.append((slot, None))
        elif at and totals[slot][at] == totals[slot][at - 1] + 1:
            at -= 1
            pairs.append((None, tokens[at]))
        else:
            slot, at = slot - 1, at - 1
            pairs.append((slot, tokens[at]))
    return pairs[::-1]


_distance = Indel.normalized_distance


def readings(slot: Slot) -> list[str]:
    return [token.key if token else "" for token in slot]
