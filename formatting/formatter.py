"""Transcript to report: one list of stages, each of which changes the page."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

from formatting.learning.habits import default_model
from formatting.learning.model import FormatterModel
from formatting.page import Page
from formatting.rendering import render
from formatting.report import Report
from formatting.stages.editing import commands, corrections, disfluency, moves, normals, spelling
from formatting.stages.figures import (
    counts,
    dates,
    neighbours,
    notation,
    numerals,
    plausibility,
    quantities,
    times,
)
from formatting.stages.people import fields, identity, names
from formatting.stages.structure import headings, lists, punctuation
from formatting.stages.wording import abbreviations, casing, rules, varieties
from formatting.style import Style
from formatting.transcript import has_turns, read_tokens

MOST_WORDS = 500_000  # Some fifty hours of speech.
DICTATION, BOTH = False, True
# Each stage, and whether it runs on a consultation too, where nobody gives commands.
STAGES: list[tuple[Callable[[Page], None], bool]] = [
    (disfluency.drop_hesitations, BOTH),
    (disfluency.drop_stammers, BOTH),
    (numerals.say_typed_digits, BOTH),
    (normals.insert_normals, DICTATION),
    (spelling.resolve_spellings, BOTH),
    (commands.read_commands, DICTATION),
    (disfluency.drop_repeats, BOTH),
    (disfluency.drop_asides, DICTATION),
    (abbreviations.write_abbreviations, BOTH),
    (dates.write_dates, BOTH),
    (times.write_times, BOTH),
    (numerals.write_numbers, BOTH),
    (lists.write_lists, DICTATION),
    (notation.write_notation, BOTH),
    (lists.write_number_signs, BOTH),
    (quantities.write_quantities, BOTH),
    (commands.read_case_commands, DICTATION),
    (corrections.correct, DICTATION),
    (fields.read_fields, DICTATION),
    (identity.check_subject, DICTATION),
    (normals.fill_normals, DICTATION),
    (plausibility.check_numbers, BOTH),
    (neighbours.part_numbers, BOTH),
    (quantities.keep_digits, BOTH),
    (moves.mark_moves, DICTATION),
    (names.write_titles, BOTH),
    (punctuation.punctuate, BOTH),
    (headings.write_headings, DICTATION),
    (moves.carry_out_moves, DICTATION),
    (punctuation.close_sentences, BOTH),
    (punctuation.mark_questions, BOTH),
    (headings.order_sections, DICTATION),
    (headings.expand_diagnoses, DICTATION),
    (varieties.respell, BOTH),
    (counts.write_counts, BOTH),
    (casing.hyphenate, BOTH),
    (casing.write_capitals, BOTH),
    (rules.apply_rules, DICTATION),
]
NOTHING: Mapping[str, str] = MappingProxyType({})
DEFAULT_STYLE = Style()


def format_transcript(
    text: str,
    *,
    style: Style = DEFAULT_STYLE,
    model: FormatterModel | None = None,
    normals: Mapping[str, str] = NOTHING,
    details: Mapping[str, str] = NOTHING,
) -> Report:
    """Every word of `text` ends up in one of the report's spans or in its list of removals.

    `normals` are the author's stored texts by name. `details` are the upload's, under the keys of
    `report.FIELDS` with dates in ISO form; a dictated field that disagrees is flagged as a mismatch.
    """
    source = text.split()
    if len(source) > MOST_WORDS:
        raise ValueError(f"The transcript has {len(source):,} words, and the formatter takes {MOST_WORDS:,}.")
    page = Page(source, read_tokens(text), style, model or default_model(), normals, details)
    consultation = has_turns(text)
    for stage, on_consultations in STAGES:
        if page.tokens and (on_consultations or not consultation):
            stage(page)
    return render(page)
