"""From material to a release."""

import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from correction.llm import Llm
from correction.release import CONSULTATIONS, CORRECTIONS, FORMAT, FORMATTER, MANIFEST, TERMS, Release
from formatting.learning.training import learn
from lm_training.consultations.learning import learn_consulting
from lm_training.corpus import gather, spoken_form, statistics
from lm_training.corrections.learning import learn_corrections
from lm_training.language_models import write_language_models
from lm_training.material import Document, Material, Progress
from lm_training.tuning import tune_weights, usual_weights
from scoring.terms import Lexicon

# Shorter medical terms are mostly everyday words too, and need no help.
SHORTEST_TERM = 6


class TrainingError(ValueError):
    pass


def train(
    material: Material, out: Path, *, name: str = "", llm: Llm | None = None, progress: Progress | None = None
) -> Release:
    """The folder appears whole or not at all. It replaces an earlier release, and nothing else."""
    out = Path(out).resolve()
    check_destination(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        folder = Path(scratch) / "new"
        folder.mkdir()
        manifest = {"format": FORMAT, "name": name or out.name}
        manifest |= _learn(material, folder, llm, progress or (lambda stage, done: None))
        files = sorted(path for path in folder.rglob("*") if path.is_file())
        manifest["files"] = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))
        if out.exists():
            out.rename(Path(scratch) / "old")
        folder.rename(out)
    return Release.load(out)


def check_destination(out: Path) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / MANIFEST).is_file():
        raise TrainingError(f"{out} exists and is not a release: name a new or empty folder")
    parts = {MANIFEST, *json.loads((out / MANIFEST).read_bytes()).get("files", ())}
    for path in out.rglob("*"):
        if path.is_file() and path.relative_to(out).as_posix() not in parts:
            raise TrainingError(
                f"{out} also holds {path.name}, which would be lost: name a new or empty folder"
            )


def _learn(material: Material, folder: Path, llm: Llm | None, progress: Progress) -> dict[str, Any]:
    progress("reading the corpus", 0)
    corpus = gather(material)
    if not corpus.sources:
        cause = "every text is too like a tune or dev dictation" if corpus.leaked else "no text has any words"
        raise TrainingError(f"There is nothing to learn from: {cause}.")
    tune = [Document(spoken_form(example.text), author=example.author) for example in material.tune]
    counts = statistics(corpus.documents, unseen_in=[document.text for document in tune])
    manifest: dict[str, Any] = {
        "corpus": asdict(counts) | {"duplicates": corpus.duplicates, "leaks": len(corpus.leaked)},
        "weights": asdict(usual_weights(corpus)),
    }
    # The unseen words are the tune set's own, and a release holds nothing of that.
    del manifest["corpus"]["commonest_unseen"]
    progress("estimating the language models", 0)
    manifest |= write_language_models(corpus, material.terms, tune, folder)
    terms = {word for word in Lexicon.default().words() if len(word) >= SHORTEST_TERM}
    terms |= {said for term in material.terms if " " not in (said := spoken_form(term))}
    (folder / TERMS).write_text("\n".join(sorted(terms)), encoding="utf-8")
    if tuning := tune_weights(Release(folder, manifest), material.tune, progress):
        manifest["tuning"] = asdict(tuning)
        manifest["weights"] = manifest["tuning"].pop("weights")
    pairs = [pair for pair in material.pairs if not corpus.leaked & {pair.text, pair.report}]
    reports = [d.text for d in material.clinic if d.written and d.text not in corpus.leaked]
    finished = [(pair.text, pair.report) for pair in pairs if pair.report]
    if reports or finished:
        progress("learning the house style", 0)
        (folder / FORMATTER).mkdir()
        reports = list(dict.fromkeys([*reports, *(report for _, report in finished)]))
        learn(reports, finished, material.style).save(folder / FORMATTER)
    learn_corrections(
        pairs,
        material.tune,
        Release(folder, manifest),
        llm=llm,
        vetoed=material.vetoed,
        texts=[document.text for document in corpus.documents],
        progress=progress,
    ).save(folder / CORRECTIONS)
    if consulting := learn_consulting(material, corpus.leaked, Release(folder, manifest), llm, progress):
        consulting.save(folder / CONSULTATIONS)
    return manifest
