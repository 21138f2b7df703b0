"""HL7 v2.5.1 document messages (MDM) over MLLP."""

import base64
import re
import socket
from datetime import datetime
from zoneinfo import ZoneInfo

from clinics.addresses import Undelivered, connect, parse
from clinics.channels.parcel import DOCUMENT_TYPES, Parcel, Unconfirmed
from clinics.models import Event

START, END = b"\x0b", b"\x1c\r"
LONGEST_ACK = 2**20
# Control characters would end a segment or the frame, so they go as hexadecimal escapes.
ESCAPES = str.maketrans(
    {chr(code): f"\\X{code:02X}\\" for code in range(32)}
    | {"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "~": "\\R\\", "&": "\\T\\"}
)
# The trigger for a document that the receiver does not have yet, and for one that it has.
TRIGGERS: dict[str, tuple[str, str]] = {
    Event.READY: ("T02", "T08"),
    Event.SIGNED: ("T02", "T04"),
    Event.ADDENDUM: ("T06", "T06"),
    Event.RETRACTED: ("T11", "T11"),
}
NULL = '""'


def send(parcel: Parcel) -> str:
    with connect(parse(parcel.destination.address), parcel.allowed) as connection:
        try:
            connection.sendall(START + compose(parcel).encode() + END)
            answer = _read_frame(connection)
        except OSError:
            raise Unconfirmed("The receiver sent no ACK in time.") from None
    found = re.search(r"[\r\n]MSA(.)(\w\w)\1(.*?)(?:\1|[\r\n\x1c])", answer)
    if not found or found[3] != control_id(parcel):
        raise Unconfirmed("The receiver's answer was no ACK for this message.")
    if found[2] not in ("AA", "CA"):
        raise Undelivered(f"The receiver refused it with ACK {found[2]}.")
    return f"ACK {found[2]}"


def control_id(parcel: Parcel) -> str:
    """MSH-10 has room for 20 characters."""
    return base64.b32encode(parcel.message.public_id.bytes).decode()[:20]


def compose(parcel: Parcel) -> str:
    message, heading, destination = parcel.message, parcel.heading, parcel.destination
    retraction = message.event == Event.RETRACTED
    trigger = TRIGGERS[message.event][parcel.is_update]
    code, title, kind = DOCUMENT_TYPES[heading.work_type]

    def moment(when: datetime) -> str:
        return f"{when.astimezone(ZoneInfo(destination.clinic.time_zone)):%Y%m%d%H%M%S%z}"

    queued, author = moment(message.created_at), _field("", heading.author)
    number = _field(heading.record_number, "", "", destination.identifier_system, "MR")
    clinic_id = destination.clinic.public_id
    segments = {
        # MSH-1 is the separator itself, so each of these stands one place before its number.
        "MSH": {
            1: "^~\\&",
            2: "DICTALOOP",
            3: f"{clinic_id.hex[:8].upper()}^{clinic_id}^UUID",
            4: _field(destination.application),
            5: _field(destination.facility),
            6: queued,
            8: f"MDM^{trigger}^{'MDM_T01' if retraction else 'MDM_T02'}",
            9: control_id(parcel),
            10: "P",
            11: "2.5.1",
            17: "UNICODE UTF-8",
        },
        "EVN": {1: trigger, 2: queued},
        "PID": {
            1: "1",
            3: number if heading.record_number else NULL,
            5: _field(*parcel.names) or NULL,
            7: heading.birth_date.replace("-", ""),
        },
        "PV1": {1: "1", 2: "U"},
        "TXA": {
            1: "1",
            2: kind or NULL,
            3: "TX",
            4: heading.service_date.replace("-", ""),
            5: author,
            7: queued,
            9: author,
            12: f"{message.document}^DICTALOOP",
            13: f"{message.parent}^DICTALOOP" if message.parent else "",
            17: "LA" if parcel.signed_at else "PA",
            19: "CA" if retraction else "AV" if parcel.signed_at else "UN",
            21: "Retracted" if retraction else "",
            22: _field("", heading.author, *[""] * 12, moment(parcel.signed_at)) if parcel.signed_at else "",
        },
    }
    lines = [_segment(name, fields) for name, fields in segments.items()]
    result = "F" if parcel.signed_at else "P"
    for position, line in enumerate([] if retraction else parcel.text.splitlines(), 1):
        fields = {1: str(position), 2: "TX", 3: _field(code, title, "LN"), 5: _field(line), 11: result}
        lines.append(_segment("OBX", fields))
    return "\r".join(lines) + "\r"


def _field(*components: str) -> str:
    return "^".join(each.translate(ESCAPES) for each in components).rstrip("^")


def _segment(name: str, fields: dict[int, str]) -> str:
    return "|".join([name, *(fields.get(number, "") for number in range(1, max(fields) + 1))]).rstrip("|")


def _read_frame(connection: socket.socket) -> str:
    received = b""
    while END not in received:
        if not (block := connection.recv(65536)) or len(received) > LONGEST_ACK:
            raise ConnectionError
        received += block
    return received.decode("latin-1")
