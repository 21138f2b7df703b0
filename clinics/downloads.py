"""Reports as files: one, or many in a ZIP that is sent as it is made."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from clinics.filing import Filing, current_filing, heading_of
from formatting.style import Style
from records import audit
from records.models import Dictation, User

FORMATS = {"docx": "Word", "pdf": "PDF", "txt": "Text"}


def report_file(dictation: Dictation, filing: Filing, extension: str) -> bytes:
    from formatting.documents import Addendum, Document, render

    clinic, heading = dictation.clinic, heading_of(dictation)
    style = Style.from_json(clinic.style)

    def day(iso: str | date) -> str:
        if not iso:
            return ""
        known = date.fromisoformat(str(iso))
        month_and_day = f"{known:%B} {known.day}," if style.date_order == "mdy" else f"{known.day} {known:%B}"
        return f"{month_and_day} {known.year}"

    def moment(when: datetime) -> str:
        local = when.astimezone(ZoneInfo(clinic.time_zone))
        return f"{day(local.date())} at {local:%H:%M %Z}"

    heard = filing.revision.data.get("fields", {})
    identifiers = {"Date of birth": day(heading.birth_date), "Record number": heading.record_number}
    fields = {
        "Date of service": day(heading.service_date),
        "Visit type": heard.get("visit_type"),
        "Copy to": heard.get("copy_to"),
        "Reference": str(dictation),
    }
    signed = filing.status == "signed"
    document = Document(
        filing.text,
        title=dictation.get_work_type_display(),
        letterhead=style.letterhead or clinic.name,
        patient=heading.patient_name,
        identifiers={label: value for label, value in identifiers.items() if value},
        fields={label: value for label, value in fields.items() if value},
        status=filing.status,
        author=heading.author,
        signed_at=moment(filing.revision.created_at) if signed else "",
        addenda=[Addendum(each.text, str(each.author), moment(each.created_at)) for each in filing.addenda],
        paper="letter" if style.spelling == "us" else "a4",
    )
    return render(document, extension)


def file_name(dictation: Dictation, filing: Filing, extension: str) -> str:
    """Names no patient, since a browser keeps a history of downloads."""
    status = filing.status if filing.status == "signed" else filing.status.upper()
    return f"{dictation.service_date or dictation.created_at.date()}-{dictation}-{status}.{extension}"


def report_response(dictation: Dictation, filing: Filing, extension: str) -> HttpResponse:
    from formatting.documents import MEDIA_TYPES

    response = HttpResponse(report_file(dictation, filing, extension), MEDIA_TYPES[extension])
    response["Content-Disposition"] = str(
        content_disposition_header(True, file_name(dictation, filing, extension))
    )
    return response


class Spool(io.RawIOBase):
    """Takes what ZipFile writes until it is sent."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.written += data
        return len(data)

    def drain(self) -> bytes:
        data, self.written = bytes(self.written), bytearray()
        return data


def zip_reports(dictations: Iterable[Dictation], extension: str, *, actor: User) -> Iterator[bytes]:
    """Holds one report in memory at a time. index.csv says whose each file is, and what had no report."""
    from formatting.files.sheets import write_csv

    index = [["File", "Reference", "Status", "Patient", "Record number", "Date of service", "Author"]]
    spool = Spool()
    with zipfile.ZipFile(spool, "w", zipfile.ZIP_DEFLATED) as archive:
        for dictation in dictations:
            name, status, heading = "", f"no report: {dictation.state}", heading_of(dictation)
            if filing := current_filing(dictation):
                name, status = file_name(dictation, filing, extension), filing.status
                archive.writestr(name, report_file(dictation, filing, extension))
                audit.record("dictation.downloaded", actor=actor, subject=dictation, format=extension)
                yield spool.drain()
            whose = [heading.patient_name, heading.record_number, heading.service_date, heading.author]
            index.append([name, str(dictation), status, *whose])
        archive.writestr("index.csv", write_csv(index))
    yield spool.drain()
