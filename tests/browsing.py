"""What people do in a browser, by the labels that they see."""

from playwright.sync_api import expect

from factories import PASSWORD
from installs import SAMPLES
from stack import wait_for


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def fill(page, **fields):
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)


def invite(admin, guest, step, name):
    press(admin, step, "link")
    fill(admin, Name=name, Email=f"{name.split()[-1]}@example.org")
    press(admin, "Make the invitation link")
    guest.goto(admin.get_by_label("Invitation link").input_value())
    fill(guest, Password=PASSWORD)
    press(guest, "Join")
    return guest


def upload(staff, row):
    press(staff, "Upload", "link")
    staff.get_by_label("Choose files").set_input_files(SAMPLES / row["audio_filepath"])
    fill(staff, Patient=row["patient"])
    press(staff, "Send")
    expect(staff.get_by_role("link", name="Received as")).to_be_visible()


def start_job(worker, url):
    def ready():
        worker.goto(url)
        return worker.get_by_role("button", name="Start the next job").is_visible()

    wait_for(ready)
    press(worker, "Start the next job")
    expect(worker.get_by_role("textbox", name="Transcript")).to_be_visible()
    return " ".join(worker.locator(".cm-line").all_inner_texts())


def submit(worker, box, text=None):
    editor = worker.get_by_role("textbox", name=box, exact=True)
    editor.focus()
    if text:
        # Cleared first: Chromium would copy a mark's style onto the new text, which the policy blocks.
        editor.press("Control+a")
        editor.press("Delete")
        worker.keyboard.insert_text(text)
    worker.keyboard.press("Control+Enter")
    checks = worker.get_by_role("dialog", name="Before you submit")
    checks.wait_for()
    for dismiss in checks.get_by_label("Dismiss").all():
        dismiss.check()
    press(checks, "Submit")
