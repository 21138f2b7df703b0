"""A job's texts as they now stand."""

from dataclasses import replace
from functools import cached_property

from crowd.models import Job
from crowd.work import Work, tidy_transcript
from formatting.report import Report
from records.mending.layers import Layer, report_layer
from records.mending.reading import Reading


class Desk(Reading):
    def __init__(self, job: Job, work: Work) -> None:
        typed = work.transcript if job.makes_report else work.text
        super().__init__(job.dictation, tidy_transcript(typed, job.dictation.genre))
        self.job, self.work = job, work

    @cached_property
    def checked(self) -> Report:
        """The formatter's report or, of a consultation, the note as it now stands, checked afresh."""
        if not self.is_consultation:
            return self.report
        from correction.consultations.support import UNSUPPORTED, check_note

        note = check_note(self.work.text, self.transcript, self.lexicon)
        return replace(
            note, flags=[flag for flag in self.report.flags if flag.kind != UNSUPPORTED] + note.flags
        )

    @cached_property
    def written(self) -> Layer:
        return report_layer(self.checked, self.spoken).over(self.work.text)
