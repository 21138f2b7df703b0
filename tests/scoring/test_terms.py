import pytest

from scoring.normaliser import normalise
from scoring.term_lists import load_lexicon, read_terms
from scoring.terms import Lexicon


def found(text, lexicon=None):
    return [(term.text, term.type) for term in (lexicon or Lexicon.default()).find(normalise(text))]


def test_all_eight_types_are_known_out_of_the_box():
    text = "Chest pain and gastroesophageal reflux; knee X-ray; haemoglobin; gait; Zantac 150 mg twice a day"
    assert found(text) == [
        ("chest pain", "symptom"), ("gastroesophageal reflux", "disease"), ("knee", "anatomy"),
        ("x ray", "procedure"), ("hemoglobin", "lab result"), ("gait", "body function"), ("zantac", "drug"),
        ("150 milligram", "dosage"), ("twice a day", "dosage"),
    ]  # fmt: skip


def test_everyday_talk_has_no_terms():
    assert (
        found("Her parents gave the all clear, so she sits with tea, pecans and cat hair, setting goals.")
        == []
    )


@pytest.mark.parametrize("data", [
    b"term\ttype\nZorbafen\tdrug\nPlantar Wobble\tlab result\n",
    b"Terms\r\n\r\nID;Semantic Type;Name\r\n1;chemical_or_drug;Zorbafen\r\n2;Lab tests;Plantar Wobble\r\n",
    b"Zorbafen,Drugs\nPlantar Wobble,lab_result",
])  # fmt: skip
def test_a_term_list_is_read_as_people_save_it(data):
    assert read_terms("terms.csv", data) == [("Zorbafen", "drug"), ("Plantar Wobble", "lab result")]


@pytest.mark.parametrize(("data", "message"), [
    (b"term,type\nZorbafen,drug\nx,vegetable", 'row 3 has the type "vegetable": use one of drug'),
    (b"term\nZorbafen", 'no column is headed "type"'),
    (b"term,type\n", "no terms"),
])  # fmt: skip
def test_a_bad_term_list_says_why(data, message):
    with pytest.raises(ValueError, match=f"terms.csv: .*{message}"):
        read_terms("terms.csv", data)


def test_added_terms_leave_everyday_words_and_the_default_alone(tmp_path):
    (tmp_path / "terms.tsv").write_text("term\ttype\nZorbafen\tdrug\nWater\tdrug\nPotassium\tdrug\n")
    lexicon = load_lexicon([tmp_path / "terms.tsv"])
    assert found("zorbafen water potassium", lexicon) == [("zorbafen", "drug"), ("potassium", "lab result")]
    assert "zorbafen" not in Lexicon.default().types


def test_umls_gives_current_english_names_of_clinical_types(tmp_path):
    names = [
        ("C1", "ENG", "Zorbafen", "N"), ("C1", "FRE", "Zorbafine", "N"), ("C1", "ENG", "Oldfen", "O"),
        ("C2", "ENG", "Wobble Syndrome", "N"), ("C2", "ENG", "WAS", "N"), ("C3", "ENG", "Canada", "N"),
    ]  # fmt: skip
    rows = (
        f"{cui}|{language}|P|L|PF|S|Y|A||||SAB|PT|1|{name}|0|{old}||\n" for cui, language, name, old in names
    )
    (tmp_path / "MRCONSO.RRF").write_text("".join(rows))
    (tmp_path / "MRSTY.RRF").write_text("C1|T121|A|Drug|AT||\nC2|T047|B|Disease|AT||\nC3|T083|A|Place|AT||\n")
    text = "zorbafen zorbafine oldfen was for wobble syndrome in canada"
    assert found(text, load_lexicon([tmp_path])) == [("zorbafen", "drug"), ("wobble syndrome", "disease")]
    (tmp_path / "MRSTY.RRF").write_text("C1,T121\n")
    with pytest.raises(ValueError, match=r"MRSTY\.RRF: line 1"):
        load_lexicon([tmp_path])
