"""All that a channel needs to send one message, read at one moment."""

from dataclasses import dataclass
from datetime import datetime

from clinics.addresses import Allowed
from clinics.filing import Heading, heading_of
from clinics.models import Destination, Event, Message, Progress
from records.models import WorkType

# Each work type's LOINC document code, and its type in HL7 table 0270.
DOCUMENT_TYPES: dict[str, tuple[str, str, str]] = {
    WorkType.NOTE: ("11506-3", "Progress note", "PR"),
    WorkType.LETTER: ("51852-2", "Letter", "CN"),
    WorkType.HISTORY: ("34117-2", "History and physical note", "HP"),
    WorkType.OPERATION: ("11504-8", "Surgical operation note", "OP"),
    WorkType.DISCHARGE: ("18842-5", "Discharge summary", "DS"),
    WorkType.IMAGING: ("18748-4", "Diagnostic imaging study", "DI"),
    WorkType.CONSULTATION: ("11488-4", "Consult note", "CN"),
    "": ("34109-9", "Note", ""),
}


class Unconfirmed(Exception):
    """The message went out, and nothing says whether the receiver kept it."""


@dataclass(frozen=True)
class Parcel:
    message: Message
    destination: Destination
    allowed: Allowed
    heading: Heading
    text: str
    signed_at: datetime | None
    # Whether this receiver has already confirmed an earlier version of the document.
    is_update: bool

    @property
    def names(self) -> tuple[str, str]:
        """The patient's family and given names. Without a comma, the last word is the family name."""
        if "," in self.heading.patient_name:
            family, _, given = self.heading.patient_name.partition(",")
        else:
            given, _, family = self.heading.patient_name.strip().rpartition(" ")
        return family.strip(), given.strip()


def pack(message: Message) -> Parcel:
    destination, revision = message.destination, message.revision
    text, signed_at = "", None
    if message.event == Event.RETRACTED:
        # Erasure takes the patient with the revision, and the document's id alone then says what to withdraw.
        heading = Heading(**revision.data) if revision else Heading()
        text = "This report was retracted. It does not belong in this patient's record."
    else:
        assert message.dictation
        heading = heading_of(message.dictation)
        if revision and message.event == Event.READY:
            text = f"PRELIMINARY: not signed by its author.\n\n{revision.text}"
        elif revision:
            text, signed_at = revision.text, revision.created_at
    earlier = destination.messages.filter(
        subject=message.subject, document=message.document, pk__lt=message.pk
    )
    allowed = set(destination.clinic.allowed_hosts.values_list("host", "port"))
    is_update = earlier.filter(progress=Progress.DELIVERED).exists()
    return Parcel(message, destination, allowed, heading, text, signed_at, is_update)
