import wave

import numpy as np
import pytest
from playwright.sync_api import expect

from crowd import jobs
from crowd.models import Assessment, Job, KeptText, Preferences
from crowd_factories import do, hire, record
from factories import PASSWORD, make_worker
from records import files
from records.models import AuditEvent, Author, Kind, Normal, State
from speech.audio import make_playback

pytestmark = [pytest.mark.browser, pytest.mark.django_db(transaction=True)]

SPEECH = (
    "there is pane|pain in the left need|knee period new paragraph give fifteen|fifty milligrams today period"
)
# The editor's audio element is in no document, so the test takes hold of it as it is made.
WATCH_AUDIO = "window.Audio = class extends Audio { constructor() { super(); window.audio = this; } };"
# Listens to what is sent to the loudspeakers.
METER = """
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (to) {
  if (to === this.context.destination) connect.call(this, (window.meter = this.context.createAnalyser()));
  return connect.call(this, to);
};
window.level = () => {
  const samples = new Float32Array(meter.fftSize);
  meter.getFloatTimeDomainData(samples);
  return Math.max(...samples);
};
"""
PEDAL = """
const pedal = { opened: false, async open() { this.opened = true; } };
const requestDevice = async ({ filters: [{ vendorId, productId }] }) =>
  vendorId === 0x05f3 && productId === 0xff ? [pedal] : [];
const hid = Object.assign(new EventTarget(), { getDevices: async () => [], requestDevice });
Object.defineProperty(navigator, "hid", { value: hid });
window.tread = (bits) => pedal.oninputreport({ data: new DataView(Uint8Array.of(bits, 0).buffer) });
"""


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def run_command(page, words):
    press(page, "Control+Shift+Slash")
    page.keyboard.type(words)
    press(page, "Enter")


def dismiss_and_submit(page):
    press(page, *["Space"] * page.get_by_label("Dismiss").count(), "Enter")


def until(page, condition):
    page.wait_for_function(f"() => {condition}")


def selected(page):
    return page.evaluate("getSelection().toString()")


def text_of(page):
    return page.locator("#text .cm-content")


def open_editor(page, job, script=""):
    page.add_init_script(WATCH_AUDIO + script)
    page.goto(f"/work/jobs/{job.public_id}/")
    expect(text_of(page)).to_be_focused()
    return page


def test_three_jobs_are_done_by_keyboard_alone(clinic, reviewer, page_as, accessibility_faults):
    author = Author.objects.create(clinic=clinic, name="Dr Fictional")
    Normal.objects.create(
        author=author, name="knee", text="The joint is stable to stress. Flexion is [angle]."
    )
    dictation = record(clinic, SPEECH, author=author).dictation
    trainee = make_worker(clinic, is_trainee=True)
    Preferences.objects.create(user=trainee, expansions={"td": "today"})
    page = page_as(trainee)
    page.add_init_script(WATCH_AUDIO)
    page.goto("/work/")
    page.get_by_role("button", name="I accept").press("Enter")
    expect(page.get_by_role("button", name="Start the next job")).to_be_focused()
    press(page, "Enter")
    expect(text_of(page)).to_be_focused()

    # Crowd-T takes an alternative, types over a word, and misses the dose.
    press(page, "Tab")
    assert selected(page) == "pane"
    until(page, "audio.played.length")
    offered = page.locator("#mark button").all_inner_texts()
    press(page, *["Shift+Enter"] * (offered.index("pain") + 1), "Tab")
    assert selected(page) == "need"
    page.keyboard.type("knee td ")
    expect(text_of(page)).to_contain_text("pain in the left knee today  period")
    press(page, "Control+z")
    expect(text_of(page)).to_contain_text("left knee td  period")
    press(page, *["Backspace"] * 4)
    assert accessibility_faults(page) == []
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Audio not played")
    assert accessibility_faults(page) == []
    press(page, "Space", "Enter")

    # Crowd-R mends the dose, and fills in a normal.
    expect(page.get_by_role("heading", name="Crowd-R")).to_be_visible()
    assert dictation.latest(Kind.TRANSCRIPT).text == (
        "there is pain in the left knee period new paragraph give fifteen milligrams today period"
    )
    press(page, "Control+End")
    expect(page.locator("#transcript .heard")).to_have_text("today")
    press(page, "Control+Home", "Control+f")
    page.keyboard.type("15")
    press(page, "Enter", "Escape")
    page.keyboard.type("50")
    press(page, "Control+Slash", "Control+End", "Enter", "Control+Shift+Quote", "Enter")
    expect(text_of(page)).to_contain_text("[angle]")
    page.keyboard.type("full")
    until(page, "audio.played.length")
    assert accessibility_faults(page) == []
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog")).to_contain_text("The transcript has “15” where the report has “50”")
    dismiss_and_submit(page)
    expect(page.get_by_role("heading", name="Queues")).to_be_visible()
    assert "give fifty milligrams today period" in dictation.latest(Kind.TRANSCRIPT).text
    assert dictation.latest(Kind.REPORT).data["inserted"] == ["The joint is stable to stress."]

    # The reviewer changes one word, and the report is delivered.
    page = page_as(reviewer)
    page.goto("/work/")
    expect(page.get_by_role("button", name="Start the next job")).to_be_focused()
    press(page, "Enter")
    expect(text_of(page)).to_be_focused()
    press(page, "Control+End", *["Backspace"] * 5)
    page.keyboard.type("good.")
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog").locator("ins")).to_have_text("good.")
    dismiss_and_submit(page)
    expect(page.get_by_role("heading", name="Queues")).to_be_visible()
    dictation.refresh_from_db()
    assert dictation.state == State.DELIVERED
    assert dictation.latest(Kind.REPORT).text.endswith("Flexion is good.")
    grades = {each.job.queue: [error["grade"] for error in each.errors] for each in Assessment.objects.all()}
    assert grades == {"transcribe": ["critical"], "edit": ["minor"]}


def test_the_pedal_keys_and_word_times(clinic, worker, page_as, accessibility_faults):
    job = record(clinic, f"{SPEECH} " * 3, work_type="consultation")
    starts = [word["start"] for word in job.dictation.latest(Kind.DRAFT).data["words"]]
    page = open_editor(page_as(worker), jobs.claim(worker), PEDAL)
    run_command(page, "foot pedal")
    expect(page.locator("#pedal")).to_have_text("Pedal on")
    page.evaluate("tread(2)")
    until(page, "audio.currentTime > 1.5 && document.querySelector('.heard')")
    assert page.evaluate(
        "(at => (tread(0), [audio.paused, Math.round(at - audio.currentTime)]))(audio.currentTime)"
    ) == [True, 1]
    moves = page.evaluate(
        "[4, 4, 1].map(n => (at => (tread(n), tread(0), audio.currentTime - at))(audio.currentTime))"
    )
    assert moves == pytest.approx([1.5, 1.5, -1.5], abs=0.01)

    # The highlight has not moved the caret, and times survive typing, discarding and a reload.
    page.keyboard.type("well so ")
    expect(text_of(page)).to_contain_text("well so there is")
    run_command(page, "discard")
    expect(text_of(page)).to_have_text("Type what you hear.")
    press(page, "Control+z")
    page.evaluate("audio.play = async () => {}")
    press(page, "Control+Home", "Tab", "Tab", "Control+Slash")
    assert page.evaluate("audio.currentTime") == pytest.approx(starts[6], abs=0.2)
    press(page, "Control+Shift+Semicolon", "Control+Home", "Control+Semicolon", "Tab", "Control+Quote")
    page.keyboard.type("pan?\n")
    press(page, "Control+End")
    page.keyboard.type(" metforman ")
    expect(page.locator("#text .misspelt")).to_have_text("metforman")
    press(page, "Shift+Tab", "Shift+Enter")
    expect(page.locator("#saved")).to_have_text("Saved")
    job.refresh_from_db()
    assert job.work["text"].startswith("D: well so there is ___ in the left\nP: need period")
    assert job.work["text"].endswith("metformin ")
    assert job.work["blanks"] == [{"word": 5, "time": pytest.approx(starts[2], abs=0.2), "note": "pan?"}]

    press(page, "Control+Shift+Slash")
    assert accessibility_faults(page) == []
    page.locator("[data-key=here]").press("Enter")
    with page.expect_response("**/preferences/"):
        press(page, "F8")
    page.reload()
    expect(text_of(page)).to_be_focused()
    page.evaluate("audio.play = async () => {}")
    press(page, "Tab")
    expect(page.locator("#mark")).to_have_text("pan?")
    press(page, "Tab", "F8")
    assert page.evaluate("audio.currentTime") == pytest.approx(starts[6], abs=0.2)

    run_command(page, "split")
    page.keyboard.type("Second Fictional\n")
    expect(page.get_by_role("heading", name="Queues")).to_be_visible()
    second = job.dictation.parts.get(patient_name="Second Fictional")
    assert second.latest(Kind.TRANSCRIPT).text.startswith("need period")
    assert second.offset == pytest.approx(starts[6], abs=0.2)


def test_a_clicked_word_is_heard_and_a_playing_recording_plays_on(clinic, worker, page_as):
    words = record(clinic, f"{SPEECH} " * 3).dictation.latest(Kind.DRAFT).data["words"]
    page = open_editor(page_as(worker), jobs.claim(worker))
    word = words[6]
    page.locator("#text .doubt", has_text=word["text"]).first.click()
    until(page, "audio.played.length && audio.paused")
    start, end = page.evaluate("[audio.played.start(0), audio.played.end(0)]")
    assert word["start"] - 0.3 < start <= word["start"] and word["end"] <= end < words[-1]["start"]

    press(page, "Escape", "Tab")
    assert selected(page) == "fifteen"
    until(page, f"audio.currentTime > {words[16]['end']}")


def test_boost_makes_quiet_audio_louder_and_is_remembered(clinic, worker, page_as):
    job = record(clinic, f"{SPEECH} " * 3)
    with files.scratch() as folder:
        quiet = np.sin(np.arange(16_000 * 20) / 6) * 0.02
        with wave.open(str(folder / "quiet.wav"), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes((quiet * 32_767).astype("<i2").tobytes())
        make_playback(folder / "quiet.wav", folder / "quiet.mp3")
        clinic.dictations.update(
            playback=files.put(f"{job.dictation.folder}/quiet.mp3", folder / "quiet.mp3")
        )
    page = open_editor(page_as(worker), jobs.claim(worker), METER)
    press(page, "Control+Shift+BracketRight", "Escape")
    until(page, "audio.currentTime > 1 && level() > 0")
    doubled = page.evaluate("level()")
    with page.expect_response(lambda response: '"boost":4' in (response.request.post_data or "")):
        press(page, "Control+Shift+BracketRight", "Control+Shift+BracketRight")
    until(page, f"level() > {1.8 * doubled}")
    page.reload()
    expect(page.get_by_label("Boost")).to_have_value("4")


def test_bad_audio_is_handed_back_with_its_reason(clinic, worker, page_as, accessibility_faults):
    job, following = record(clinic, SPEECH), record(clinic, "no pain")
    page = open_editor(page_as(worker), jobs.claim(worker))
    page.keyboard.type("so far ")
    run_command(page, "bad audio")
    assert accessibility_faults(page) == []
    press(page, "ArrowDown", "Tab")
    page.keyboard.type("After the dose.\n")
    expect(page).to_have_url(f"/work/jobs/{following.public_id}/")
    question = job.dictation.questions.get()
    assert (question.text, question.bad_audio) == ("The recording is cut off. After the dose.", True)
    assert clinic.dictations.get(jobs=job).state == State.HELD
    assert Job.objects.get(pk=job.pk).work["text"].startswith("so far ")


def test_marks_follow_typing_and_short_forms_are_added_on_the_spot(
    clinic, worker, page_as, accessibility_faults
):
    record(clinic, SPEECH)
    page = open_editor(page_as(worker), jobs.claim(worker))
    doubts, alternatives = page.locator("#text .doubt"), page.locator(".alternatives button")
    press(page, "Tab")
    expect(alternatives.first).to_be_visible()
    assert accessibility_faults(page) == []
    first = alternatives.first.inner_text()
    press(page, "Shift+Enter")
    assert selected(page) == first
    expect(doubts).to_have_text(["need", "fifteen"])
    press(page, "Control+z")
    expect(doubts).to_have_text(["pane", "need", "fifteen"])

    press(page, "Control+End", "Control+Shift+Period")
    press(page, "f", "u", "Tab")
    page.keyboard.type("follow up in [time] please")
    press(page, "Control+Enter")
    expect(page.locator("#message")).to_contain_text("in your expander")
    assert Preferences.objects.get().expansions == {"fu": "follow up in [time] please"}
    page.keyboard.type(" fu\n")
    assert selected(page) == "[time]"
    page.keyboard.type("a week")
    expect(text_of(page)).to_contain_text("period follow up in a week please")
    expect(doubts).to_have_text(["pane", "need", "fifteen"])


def test_no_work_is_lost(clinic, worker, admin, page_as):
    record(clinic, SPEECH)
    job = jobs.claim(worker)
    page = open_editor(page_as(worker), job)
    saved = page.locator("#saved")

    def stored():
        return Job.objects.get(pk=job.pk).work["text"]

    # A reload.
    page.keyboard.type("one ")
    expect(saved).to_have_text("Saved")
    page.reload()
    expect(text_of(page)).to_contain_text("one there is")

    # Offline, where leaving warns.
    page.context.set_offline(True)
    page.keyboard.type("two ")
    expect(saved).to_have_text("Not saved")
    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    assert stored().startswith("one ")
    page.context.set_offline(False)
    expect(saved).to_have_text("Saved")
    assert stored().startswith("two one ")

    # An expired login.
    page.context.clear_cookies(name="sessionid")
    page.keyboard.type("three ")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="sign in again").click()
    other = popup.value
    other.locator("[name=login]").fill(worker.email)
    other.locator("[name=password]").fill(PASSWORD)
    press(other, "Enter")
    expect(saved).to_have_text("Saved")
    assert stored().startswith("two three one ")

    # A second tab saves while the first has typing of its own.
    page.route("**/save", lambda route: route.abort())
    text_of(page).press_sequentially("first ")
    open_editor(other, job).keyboard.type("second ")
    expect(other.locator("#saved")).to_have_text("Saved")
    page.unroute("**/save")
    expect(saved).to_have_text("Kept aside")
    assert stored().startswith("second two")
    assert "first " in KeptText.objects.get().work["text"]
    page.get_by_role("button", name="Keep this text").click()
    expect(saved).to_have_text("Saved")
    assert "first " in stored()
    assert KeptText.objects.get().work["text"].startswith("second two")
    other.close()

    # The lease passes to someone else.
    jobs.assign(job, hire(clinic), actor=admin)
    text_of(page).press_sequentially("late ")
    expect(page.get_by_text("This job is no longer yours.")).to_be_visible()
    assert "late " not in stored()
    assert "late " in KeptText.objects.latest("pk").work["text"]

    # The job comes back, and the answer to its submission goes missing.
    jobs.assign(job, worker, actor=admin)
    text_of(page).press_sequentially("last ")
    expect(saved).to_have_text("Saved")
    press(page, "Control+Enter")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.route("**/submit", lambda route: (route.fetch(), route.abort()), times=1)
    dismiss_and_submit(page)
    expect(page.locator("#message")).to_have_text("The server cannot be reached.")
    press(page, "Control+Enter")
    expect(page.get_by_role("heading", name="Crowd-R")).to_be_visible()
    assert "late last " in job.dictation.revisions.get(kind=Kind.TRANSCRIPT).text
    assert AuditEvent.objects.filter(action="job.submitted").count() == 1


def test_every_other_page_is_accessible(clinic, reviewer, admin, page_as, accessibility_faults):
    trainee = hire(clinic, is_trainee=True)
    Preferences.objects.create(user=trainee, expansions={"td": "today"})
    record(clinic, SPEECH)
    do(trainee), do(trainee), do(reviewer, text="There is pain in the right knee.")
    job = record(clinic, SPEECH, stat=True)
    kept = KeptText.objects.create(job=job, worker=trainee, work={"text": "kept"}, reason="Late")
    own = [
        "",
        "agreement/",
        "feedback/",
        f"feedback/{Assessment.objects.last().pk}/",
        "expander/",
        "statements/",
    ]
    board = ["", f"jobs/{job.public_id}/", "kept/", f"kept/{kept.pk}/", "workers/", "gold/", "policy/"]
    for user, scheme, paths in (
        (trainee, "dark", own),
        (admin, "light", ["statements/", *(f"board/{path}" for path in board)]),
    ):
        page = page_as(user, color_scheme=scheme)
        for path in paths:
            assert page.goto(f"/work/{path}").ok
            assert accessibility_faults(page) == [], path
