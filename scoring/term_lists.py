"""An admin's own terms: a sheet of term and type, or their licensed UMLS files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from formatting.files import sheets
from scoring.terms import MOST_WORDS, TYPES, Lexicon

COLUMNS = {
    "term": ("terms", "name", "word", "phrase", "concept", "heading"),
    "type": ("semantic type", "category", "kind", "class"),
}
OTHER_NAMES = {
    "drug": ("chemical or drug", "medication", "medicine", "chemical"),
    "dosage": ("dose",),
    "symptom": ("sign", "sign or symptom", "finding"),
    "disease": ("disorder", "condition", "diagnosis", "diagnoses", "disease or syndrome"),
    "anatomy": ("body part", "anatomical"),
    "procedure": ("treatment", "operation"),
    "lab result": ("lab", "lab test", "laboratory", "laboratory test", "test"),
    "body function": ("function", "physiology"),
}
TYPE_NAMED = {
    sheets.plain_name(name) + plural: type
    for type in TYPES
    for name in (type, *OTHER_NAMES[type])
    for plural in ("", "s")
}
# Identifiers of the UMLS Semantic Network. It has no type for dosage, which is found by rule.
UMLS_TYPES = {
    "drug": "T121 T195 T200",
    "symptom": "T184",
    "disease": "T019 T020 T037 T046 T047 T048 T190 T191",
    "anatomy": "T017 T021 T022 T023 T024 T029 T030",
    "procedure": "T060 T061",
    "lab result": "T034 T059",
    "body function": "T039 T040 T042",
}


def load_lexicon(paths: Iterable[Path]) -> Lexicon:
    """The default terms, with those of each sheet, or folder that holds MRCONSO.RRF and MRSTY.RRF."""
    lexicon = Lexicon.default()
    for path in paths:
        if path.is_dir():
            lexicon = lexicon.extended(read_umls(path / "MRCONSO.RRF", path / "MRSTY.RRF"))
        else:
            lexicon = lexicon.extended(read_terms(path.name, path.read_bytes()))
    return lexicon


def read_terms(name: str, data: bytes) -> list[tuple[str, str]]:
    """(term, type) pairs from a CSV, TSV or XLSX. Without a header, the columns are in that order."""
    try:
        tables = sheets.read_tables(data)
        lines = tables[0].lines
        if sheets.plain_name(lines[0].cell(1)) in TYPE_NAMED:
            rows = [sheets.Row(line.number, {"term": line.cell(0), "type": line.cell(1)}) for line in lines]
        else:
            rows = sheets.read_rows(tables, COLUMNS, required=COLUMNS)
        if not (terms := [(row.cells["term"], _type_of(row)) for row in rows if row.cells["term"]]):
            raise ValueError("it has no terms")
    except ValueError as error:
        raise ValueError(f"{name}: {error}.") from error
    return terms


def read_umls(concepts: Path, semantic_types: Path) -> list[tuple[str, str]]:
    """(term, type) pairs from MRCONSO.RRF and MRSTY.RRF, read a line at a time: they run to gigabytes."""
    wanted = {
        identifier: type for type, identifiers in UMLS_TYPES.items() for identifier in identifiers.split()
    }
    types = {row[0]: wanted[row[1]] for row in _rrf_rows(semantic_types, 6) if row[1] in wanted}
    terms: dict[str, str] = {}
    for row in _rrf_rows(concepts, 18):
        concept, language, name, suppressed = row[0], row[1], row[14], row[16]
        # Short acronyms are left out: UMLS has "ALL", "WAS" and "HAD" among its diseases.
        sayable = name.count(" ") < MOST_WORDS and not (name.isupper() and len(name) < 6)
        if language == "ENG" and suppressed == "N" and concept in types and sayable:
            terms.setdefault(name.lower(), types[concept])
    if not terms:
        raise ValueError(f"{concepts.name} has no English terms of a clinical type in {semantic_types.name}.")
    return list(terms.items())


def _type_of(row: sheets.Row) -> str:
    if type := TYPE_NAMED.get(sheets.plain_name(row.cells["type"])):
        return type
    raise ValueError(f'row {row.line} has the type "{row.cells["type"]}": use one of {", ".join(TYPES)}')


def _rrf_rows(path: Path, width: int) -> Iterator[list[str]]:
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            if len(row := line.split("|")) == width + 1:
                yield row
            elif line.strip():
                raise ValueError(
                    f"{path.name}: line {number} does not have the {width} fields of this UMLS file."
                )
