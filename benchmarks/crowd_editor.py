"""Times the editor in Chromium: python benchmarks/crowd_editor.py DATA SCORES

DATA holds dictations/tune.jsonl, and SCORES is a folder of stored scores, as `evaluate --scores` makes.
"""

import subprocess
import sys
import wave
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from correction.drafting import Draft, draft
from correction.release import Release
from crowd_site import queue_up, report, running_site
from population import hire
from scoring.manifests import read_manifest
from speech.recogniser import listen_to_all
from stack import answers, free_port, wait_for

WORDS, HOURS = 10_000, 2
PROBES = """
window.Audio = class extends Audio { constructor() { super(); window.audio = this; } };
window.keystrokes = [];
window.playable = [];
addEventListener("keydown", ({ key, ctrlKey, timeStamp }) => {
  if (key === "Enter" && ctrlKey) window.submitted = timeStamp;
  window.pressed = timeStamp;
}, true);
// A message posted from an animation frame arrives once that frame has been laid out and painted.
addEventListener("beforeinput", () => {
  const at = pressed, { port1, port2 } = new MessageChannel();
  let waited;
  port1.onmessage = () => keystrokes.push([performance.now() - at, waited]);
  requestAnimationFrame(() => {
    waited = performance.now() - handled;
    port2.postMessage(0);
  });
}, true);
// The editor reads the change once the first of these has run, and so before the second.
for (const capture of [true, false]) {
  addEventListener("input", () => (window.handled = performance.now()), capture);
}
"""
WHEN_PLAYABLE = "audio.addEventListener('loadeddata', () => playable.push(performance.now() - submitted))"
SEEK = """(time) => new Promise((done) => {
  const began = performance.now();
  audio.addEventListener("seeked", () => done(performance.now() - began), { once: true });
  audio.currentTime = time;
})"""


def queue_long_job(drafts: list[Draft], folder: Path) -> str:
    """Real words and doubts, repeated and spread over two hours of noise."""
    words = ([word for made in drafts for word in made.words] * 20)[:WORDS]
    step = HOURS * 3600 / WORDS
    spread = [replace(word, start=at * step, end=(at + 0.9) * step) for at, word in enumerate(words)]
    with wave.open(str(folder / "long.wav"), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        minute = np.random.default_rng(0).integers(-2000, 2000, 60 * 16_000, dtype="<i2").tobytes()
        for _ in range(HOURS * 60):
            file.writeframes(minute)
    queue_up(Draft(spread), HOURS * 3600, audio=folder / "long.wav")
    return Draft(spread).text


@contextmanager
def chromium(profile: Path) -> Iterator[Browser]:
    """Started here, since Playwright would start it in a session that does not share our CPU priority."""
    port = free_port()
    flags = "--headless --no-sandbox --disable-gpu --disable-extensions --disable-default-apps "
    flags += "--disable-background-networking --disable-component-update --disable-sync --no-first-run "
    flags += f"--remote-debugging-port={port}"
    command = ["chromium", *flags.split(), f"--user-data-dir={profile}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process, sync_playwright() as playwright:
        try:
            wait_for(lambda: answers(f"http://127.0.0.1:{port}/json/version"))
            yield playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
        finally:
            process.terminate()


def type_for_a_while(page: Page, name: str) -> None:
    page.evaluate("keystrokes.length = 0")
    for letter in "the patient was seen again today and has no pain " * 3:
        page.keyboard.press("Space" if letter == " " else letter)
        page.wait_for_timeout(50)
    whole, waited = np.array(page.evaluate("keystrokes")).T
    report(f"key to paint, {name}", whole)
    report("    less the wait for the frame to begin", whole - waited)


def main(url: str, data: Path, scores: Path) -> None:
    from django.conf import settings

    from crowd.models import Turn

    rows = read_manifest(data / "dictations" / "tune.jsonl")[:6]
    heard = list(listen_to_all([row.audio for row in rows], scores=scores))
    drafts = [draft(evidence, Release.none()) for evidence in heard]
    for row, made, evidence in zip(rows, drafts, heard, strict=True):
        queue_up(made, evidence.duration, evidence, row.audio)
    text = queue_long_job(drafts, settings.DATA)

    with chromium(settings.DATA / "profile") as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 850})
        page.context.add_cookies([{"name": "sessionid", "value": hire(1)[0], "url": url}])
        page.add_init_script(PROBES)
        page.goto(f"{url}/work/")
        page.get_by_role("button", name="Start the next job").click()
        page.wait_for_function("() => window.audio?.readyState > 1")
        page.evaluate(WHEN_PLAYABLE)
        for done in range(1, 2 * len(rows) + 1):
            Turn.objects.update(played=[[0, 10_000]])
            page.wait_for_timeout(1000)
            page.keyboard.press("Control+Enter")
            page.wait_for_function(
                f"() => playable.length === {done} || document.querySelector('#checks').open"
            )
            if page.locator("#checks").is_visible():
                for box in page.get_by_label("Dismiss").all():
                    box.check()
                page.keyboard.press("Control+Enter")
                page.wait_for_function(f"() => playable.length === {done}")
        *usual, longest = page.evaluate("playable")
        report("submit to the next job playable", usual)
        report("submit to a two-hour job playable", [longest])
        report("seek in two hours", [page.evaluate(SEEK, at * 997 % 7000) for at in range(1, 21)])

        page.wait_for_timeout(3000)
        page.keyboard.press("Control+End")
        for _ in range(12):
            page.keyboard.press("PageUp")
        type_for_a_while(page, f"{WORDS:,} words")
        page.keyboard.press("Control+Slash")
        type_for_a_while(page, f"{WORDS:,} words, audio playing")
        page.set_content("<textarea autofocus rows=40 cols=120></textarea>")
        page.evaluate(f"() => {{ {PROBES} }}")
        page.locator("textarea").fill(text)
        type_for_a_while(page, "a bare textarea")


if __name__ == "__main__":
    with running_site() as address:
        main(address, Path(sys.argv[1]), Path(sys.argv[2]))
