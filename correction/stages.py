"""What a release has learned about correcting drafts, and which stages earned their place."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from correction.llm import Usage
from correction.proposers.choice import Chooser
from correction.proposers.examples import PromptExample
from correction.proposers.proofreading import LlmStage
from correction.proposers.rewrites import PhraseTable, Rewriter
from correction.words.language import MODEL, Language
from scoring.scores import Scores
from speech.fusion import Nats

SETTINGS = "corrections.json"


@dataclass(frozen=True)
class Trial:
    """One stage in one mode, on text that it did not learn from, beside the same drafts without it."""

    stage: str  # "engines", "rewrites" or "llm"
    mode: str
    words: int
    wer_before: float
    wer: float
    term_errors_before: int
    term_errors: int
    enabled: bool = False
    usage: Usage = field(default_factory=Usage)
    note: str = ""

    @classmethod
    def between(cls, stage: str, mode: str, before: Scores, after: Scores, **details: Any) -> Self:
        return cls(
            stage, mode, after.words, before.wer, after.wer, before.term_errors, after.term_errors, **details
        )


@dataclass(frozen=True)
class Corrections:
    threshold: Nats = 8.0  # of acoustic likelihood that an applied edit may cost
    records: dict[str, float] = field(default_factory=dict)  # each engine's WER
    language: Language | None = None
    chooser: Chooser | None = None
    rewriters: dict[str, Rewriter] = field(default_factory=dict)  # by the engine that each one mends
    examples: list[PromptExample] = field(default_factory=list)
    llm: LlmStage | None = None
    trials: list[Trial] = field(default_factory=list)

    @property
    def enabled(self) -> list[str]:
        stages = {"engines": self.chooser, "rewrites": self.rewriters, "llm": self.llm}
        return [name for name, stage in stages.items() if stage]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.language.files.items() if self.language else ():
            (folder / name).write_bytes(content)
        settings = {name: part for name, part in vars(self).items() if name != "language"}
        (folder / SETTINGS).write_text(json.dumps(settings, default=asdict))

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = json.loads((folder / SETTINGS).read_bytes())
        return cls(
            threshold=saved["threshold"],
            records=saved["records"],
            language=Language(folder) if (folder / MODEL).exists() else None,
            chooser=saved["chooser"] and Chooser(**saved["chooser"]),
            rewriters={
                engine: Rewriter(**rewriter | {"table": PhraseTable(**rewriter["table"])})
                for engine, rewriter in saved["rewriters"].items()
            },
            examples=[PromptExample(**example) for example in saved["examples"]],
            llm=saved["llm"] and LlmStage(**saved["llm"]),
            trials=[Trial(**trial | {"usage": Usage(**trial["usage"])}) for trial in saved["trials"]],
        )
