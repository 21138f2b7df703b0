"""A release: an immutable folder of all that was learned, and the one way to open it."""

import json
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from speech.fusion import Blend, Fusion, LanguageModel, NgramModel, Weights
from speech.vocabulary import Vocabulary

if TYPE_CHECKING:
    from correction.consultations.consulting import Consulting
    from correction.stages import Corrections
    from formatting.learning.model import FormatterModel

FORMAT = 1
MANIFEST = "release.json"
VOCABULARY = "vocabulary.txt"
TERMS = "terms.txt"
PIECE_MODEL = "pieces.kenlm"
WORD_MODEL = "words.kenlm"
FORMATTER = "formatter"
CORRECTIONS = "corrections"
CONSULTATIONS = "consultations"


class ReleaseError(ValueError):
    pass


@dataclass(frozen=True, eq=False)
class Release:
    """Each part opens when first used, so a command that only formats never maps a language model."""

    folder: Path | None = None
    manifest: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def none() -> "Release":
        """What drafts before anything has been learned: the recogniser alone."""
        return Release()

    @staticmethod
    def load(folder: Path | str) -> "Release":
        manifest = Path(folder).resolve() / MANIFEST
        if not manifest.is_file():
            raise ReleaseError(f"{folder} is not a release: it has no {MANIFEST}")
        return _load(manifest, manifest.stat().st_mtime_ns)

    @property
    def name(self) -> str:
        return self.manifest.get("name", "none")

    def fusion(self, author: str = "") -> Fusion | None:
        """The language models and their weights, leaning toward `author` if the release knows them."""
        if "weights" not in self.manifest:
            return None
        pieces, words = self._models
        if self.folder and (own := self.manifest.get("authors", {}).get(author)):
            pieces = Blend(pieces, NgramModel(self.folder / own["folder"] / PIECE_MODEL), own["pieces"])
            words = Blend(words, NgramModel(self.folder / own["folder"] / WORD_MODEL), own["words"])
        return Fusion(pieces, words, self._lookup, Weights(**self.manifest["weights"]))

    @cached_property
    def vocabulary(self) -> list[str]:
        """Every word that the language model knows, sorted."""
        return self._words(VOCABULARY)

    @cached_property
    def formatter(self) -> "FormatterModel | None":
        if not (path := self._part(FORMATTER)):
            return None
        from formatting.learning.model import FormatterModel

        return FormatterModel.load(path)

    @cached_property
    def corrections(self) -> "Corrections":
        from correction.stages import Corrections

        path = self._part(CORRECTIONS)
        return Corrections.load(path) if path else Corrections()

    @cached_property
    def consulting(self) -> "Consulting":
        from correction.consultations.consulting import Consulting

        path = self._part(CONSULTATIONS)
        return Consulting.load(path) if path else Consulting()

    @cached_property
    def _models(self) -> tuple[LanguageModel, LanguageModel]:
        assert self.folder
        return NgramModel(self.folder / PIECE_MODEL), NgramModel(self.folder / WORD_MODEL)

    @cached_property
    def _lookup(self) -> Vocabulary:
        return Vocabulary(self.vocabulary, frozenset(self._words(TERMS)))

    def _words(self, name: str) -> list[str]:
        path = self._part(name)
        return path.read_text(encoding="utf-8").split() if path else []

    def _part(self, name: str) -> Path | None:
        return self.folder / name if self.folder and (self.folder / name).exists() else None


@lru_cache(maxsize=16)
def _load(path: Path, modified: int) -> Release:
    """`modified` is only part of the key: a folder that was trained again is opened again."""
    try:
        manifest = json.loads(path.read_bytes())
        version = manifest["format"]
    except (ValueError, KeyError, TypeError):
        raise ReleaseError(f"{path} is damaged: train the release again") from None
    if version != FORMAT:
        raise ReleaseError(f"{path.parent} has release format {version}, and this version reads {FORMAT}")
    for name, size in manifest.get("files", {}).items():
        part = path.parent / name
        if not part.is_file() or part.stat().st_size != size:
            raise ReleaseError(f"{part} is missing or cut short: copy or train the release again")
    return Release(path.parent, manifest)
