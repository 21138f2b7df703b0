"""Finds the acoustic model, and fetches and builds it once for all of this user's installs."""

import hashlib
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from speech.pieces import IDS

DEFAULT_MODEL = "nvidia/parakeet-ctc-0.6b@ad09ba1cc62743fbc9814de5d2016fca9096485a"
FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Raise this whenever the graph's arithmetic changes, so that graphs built before are not used.
RECIPE = 2


class ModelError(ValueError):
    pass


@dataclass(frozen=True)
class Model:
    name: str  # a folder, or a hub id with an optional @revision

    @classmethod
    def configured(cls) -> "Model":
        name = os.environ.get("DICTALOOP_MODEL", "")
        return cls(DEFAULT_MODEL if name in ("", DEFAULT_MODEL.partition("@")[0]) else name)

    @property
    def id(self) -> str:
        """Names the weights and the recipe. A folder is known by its files' sizes and dates."""
        source, origin = Path(self.name).expanduser(), self.name
        if source.is_dir():
            source = source.resolve()
            origin = str([(file.stat().st_size, file.stat().st_mtime) for file in check_files(source)])
        digest = hashlib.sha256(f"{origin} {RECIPE}".encode()).hexdigest()
        return f"{source.name.partition('@')[0]}-{digest[:12]}"

    def prepare(self) -> Path:
        """The graph's path. Once it is built, neither the network nor the original weights are needed."""
        cache = Path(os.environ.get("DICTALOOP_CACHE") or user_cache_path("dictaloop"))
        graph = cache / self.id / "graph.onnx"
        if not graph.exists():
            from filelock import FileLock

            from speech.conformer import build_graph

            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "build.lock"):
                # Another process may have built it while this one waited.
                if not graph.exists():
                    source, unfinished = self.fetch(), cache / "unfinished"
                    for leftover in (unfinished, graph.parent):
                        shutil.rmtree(leftover, ignore_errors=True)
                    unfinished.mkdir()
                    build_graph(source, unfinished / graph.name)
                    unfinished.rename(graph.parent)
        return graph

    def fetch(self) -> Path:
        """The folder of the original weights."""
        folder = Path(self.name).expanduser()
        if not folder.is_dir():
            from huggingface_hub import hf_hub_download

            repository, _, revision = self.name.partition("@")
            try:
                for file in FILES:
                    folder = Path(hf_hub_download(repository, file, revision=revision or None)).parent
            except Exception as error:  # the hub client lets its HTTP library's errors through
                reason = str(error).strip().partition("\n")[0]
                raise ModelError(
                    f"cannot fetch {repository} (DICTALOOP_MODEL can name a folder instead): {reason}"
                ) from error
        config, tokenizer = (json.loads(file.read_bytes()) for file in check_files(folder)[:2])
        if config.get("model_type") != "parakeet_ctc":
            raise ModelError(f"{self.name} is not a Parakeet CTC model")
        if tokenizer["model"]["vocab"] != IDS:
            raise ModelError(f"{self.name} has another vocabulary than the one that releases are built on")
        return folder


def check_files(folder: Path) -> list[Path]:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ModelError(f"the model folder {folder} lacks {', '.join(missing)}")
    return [folder / name for name in FILES]
