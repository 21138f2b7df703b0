"""What a clinic does with a finished report. Each change names the revision that its maker was reading."""

from django.db import transaction
from django.utils import timezone

from clinics.filing import BLANK, Filing, finished_filing, reissue
from records.models import Dictation, Kind, Revision, State, User
from records.workflow import Refused, add_revision, lock, move, unsettle

SENT_BACK = "Sent back by the clinic"


def is_author(dictation: Dictation, user: User) -> bool:
    return dictation.author is not None and dictation.author.user_id == user.pk


def version_of(dictation: Dictation, filing: Filing) -> str:
    """Changes with the text, and with the patient that it is filed under."""
    return f"{filing.revision.public_id}/{filing.document}"


@transaction.atomic
def edit(dictation: Dictation, text: str, *, seen: str, actor: User) -> Revision:
    """Returns the revision that holds `text`: a new one only if it differs."""
    filing = _authors_filing(dictation, actor)
    if filing.status == "signed":
        raise Refused("This report is signed, so it cannot change. Write an addendum instead.")
    if version_of(dictation, filing) != seen:
        raise Refused("This report changed after you opened it. Read it again as it is now.")
    if not (text := _tidy(text)):
        raise Refused("A report cannot be empty.")
    before = filing.revision
    if text == _tidy(before.text):
        return before
    revision = add_revision(
        dictation, kind=Kind.REPORT, text=text, author=actor, parent=before, data=before.data
    )
    reissue(dictation)
    # Afterwards, since it reads the audio's scores, and a fault in it must not cost the author their edit.
    transaction.on_commit(lambda: _teach(dictation, before.text, text, actor), robust=True)
    return revision


@transaction.atomic
def sign(dictation: Dictation, text: str, *, seen: str, actor: User, with_blanks: bool = False) -> None:
    """Signs `text`, which is what stood on the author's screen."""
    report = edit(dictation, text, seen=seen, actor=actor)
    if (blanks := len(BLANK.findall(report.text))) and not with_blanks:
        count = "an open blank" if blanks == 1 else f"{blanks} open blanks"
        raise Refused(f"This report has {count}. Fill in each, or tick the box to sign it as it is.")
    add_revision(dictation, kind=Kind.SIGNED, text=report.text, author=actor, parent=report, data=report.data)
    move(dictation, State.SIGNED, actor=actor, blanks=blanks)


@transaction.atomic
def add_addendum(dictation: Dictation, text: str, *, actor: User) -> None:
    filing = _authors_filing(dictation, actor)
    if filing.status != "signed":
        raise Refused("Only a signed report takes an addendum. This one can still be edited.")
    # A second press of the button must not sign the same words twice.
    if not filing.addenda or filing.addenda[-1].text != _tidy(text):
        add_revision(dictation, kind=Kind.ADDENDUM, text=_tidy(text), author=actor, parent=filing.revision)
        reissue(dictation)


@transaction.atomic
def send_back(dictation: Dictation, text: str, *, actor: User) -> None:
    """The note reaches Crowd-R as the clinic's answers do."""
    if lock(dictation).state != State.DELIVERED:
        raise Refused("Only a report that is ready to sign can be sent back.")
    dictation.questions.create(asked_by=actor, text=SENT_BACK, answer=text, answered_at=timezone.now())
    move(dictation, State.EDITING, actor=actor)


def _teach(dictation: Dictation, before: str, after: str, actor: User) -> None:
    """Carries the author's fix of a misheard word back into the transcript, which training reads."""
    from records.mending.mends import flow_back

    if flow_back(dictation, before, after, actor=actor):
        unsettle(dictation)


def _authors_filing(dictation: Dictation, actor: User) -> Filing:
    if not is_author(lock(dictation), actor):
        raise Refused("Only its own author can change or sign a report.")
    if not (filing := finished_filing(dictation)):
        raise Refused("This report is with the transcription team, so it cannot be changed or signed now.")
    return filing


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").strip()
