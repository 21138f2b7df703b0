import os
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from correction.case import Case
from correction.drafting import correct
from correction.endpoints import Endpoint
from correction.llm import Llm
from correction.proposers.examples import PromptExample
from correction.proposers.prompts import read_reply
from correction.proposers.proofreading import LlmStage
from correction.stages import Corrections
from hearing import hear

pytestmark = pytest.mark.model


@pytest.fixture
def llm():
    folder = Path(os.environ.get("DICTALOOP_TEST_LLM", ""))
    if not (folder / "model.gguf").exists():
        pytest.skip("needs llama.cpp's server: run .ci/install-llm FOLDER, and name it in DICTALOOP_TEST_LLM")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [
        folder / "bin/llama-server",
        "-m",
        folder / "model.gguf",
        "-t",
        "1",
        "-c",
        "1024",
        "--top-k",
        "1",
    ]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=7), trust_env=False) as client:
                while client.get(f"{url}/health").status_code == 503:
                    time.sleep(0.2)
            yield Llm(Endpoint(f"{url}/v1", "small", timeout=300))
        finally:
            process.terminate()


def test_a_real_model_mends_a_word_as_its_example_shows_and_can_harm_nothing(llm):
    said = "he takes five milligrams for the pain in his left abdomen"
    case = Case.open(hear(said.replace("abdomen", "abdoman|abdomen")), None, {}, {})
    example = PromptExample("she has a soft abdoman today", "abdoman", "abdomen", "not a word")
    replies = {}
    corrections = Corrections(examples=[example], llm=LlmStage("small", mode="examples"))
    draft = correct(case, corrections, sorted(said.split()), llm.caching_in(replies))
    (reply,) = replies.values()
    assert isinstance(read_reply(reply["text"]), list)
    assert (draft.text, draft.note) == (said, "")
    assert draft.usage.tokens > 100
