"""People and programs that use a running install over HTTP."""

import io
import uuid
import wave
from pathlib import Path
from typing import Any

import httpx
import numpy as np

import dictaloop
from speech.audio import mix, read
from speech.recording import RATE

SAMPLES = Path(dictaloop.__file__).with_name("samples")


class Browser(httpx.Client):
    """Makes the requests that the editor makes."""

    def __init__(self, url: str, session: str, transport: httpx.BaseTransport | None = None) -> None:
        token = uuid.uuid4().hex
        cookies, headers = {"sessionid": session, "csrftoken": token}, {"X-CSRFToken": token}
        super().__init__(
            base_url=url,
            cookies=cookies,
            headers=headers,
            timeout=60,
            trust_env=False,
            verify=False,
            transport=transport,
        )
        self.tab = token[:8]

    def claim(self) -> dict[str, Any] | None:
        """The sheet of the job that this worker holds, or of their next one."""
        claimed = self.post("/work/claim/")
        if not claimed.is_redirect:
            claimed.raise_for_status()
        if "/jobs/" not in (address := claimed.headers["Location"]):
            return None
        return self.get(f"{address}sheet").raise_for_status().json()

    def save(self, job: dict[str, Any], text: str) -> bool:
        """Says whether the server confirmed it."""
        work, version = job["work"] | {"text": text}, job["version"]
        sent = {"work": work, "tab": self.tab, "base": version, "version": version + 1}
        answer = self.post(f"{job['url']}save", json=sent).raise_for_status().json()
        job.update(work=work, version=answer["version"])
        return answer["outcome"] == "saved"

    def submit(self, job: dict[str, Any]) -> None:
        """Dismisses whatever the checks find."""
        address, sent = f"{job['url']}submit", {"version": job["version"]}
        if findings := self.post(address, json=sent).raise_for_status().json().get("findings"):
            settled = {"dismissed": [finding["id"] for finding in findings], "mends": []}
            self.post(address, json=sent | {"settled": settled}).raise_for_status()


def api(url: str, key: str, transport: httpx.BaseTransport | None = None) -> httpx.Client:
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.Client(
        base_url=f"{url}/api/v1/", headers=headers, timeout=60, trust_env=False, transport=transport
    )


def clips(count: int, *, seconds: int, samples: int | None = None) -> list[bytes]:
    """WAV files of different stretches of the synthetic samples, or of so many of the first."""
    paths = sorted(SAMPLES.glob("dictation-*.opus"))[:samples]
    speech, made = np.concatenate([mix(block) for path in paths for block in read(path)]), []
    for start in np.linspace(0, len(speech) - seconds * RATE, count, dtype=int):
        with wave.open(out := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(
                (speech[start : start + seconds * RATE].clip(-1, 1) * 32767).astype("<i2").tobytes()
            )
        made.append(out.getvalue())
    return made
