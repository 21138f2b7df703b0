from typing import Any

from django import forms

from clinics import retention
from formatting.style import CHOICES, Style
from records.forms import LongSelect
from records.models import Author, Clinic, Genre, Normal, Term


class ClinicForm(forms.ModelForm):
    sure = forms.BooleanField(label="Yes, remove them", required=False, widget=forms.HiddenInput)

    class Meta:
        model = Clinic
        fields = [
            "time_zone",
            "recorder_password",
            "audio_retention_days",
            "text_retention_days",
            "training_accepted",
            "llm_accepted",
        ]
        labels = {"audio_retention_days": "Days to keep audio", "text_retention_days": "Days to keep text"}
        help_texts = {
            "audio_retention_days": "Counted from when the work is finished. Empty keeps it for good. "
            "What was learned from it stays.",
            "text_retention_days": "After this, the whole dictation is erased, report included, and your "
            "models are rebuilt without it. Empty keeps it for good.",
            "training_accepted": "What is learned from your work serves your clinic alone.",
        }
        widgets = {
            "recorder_password": forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
            "time_zone": LongSelect,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.llm_allowed:
            self.fields["llm_accepted"].help_text = "None goes there now: the admin has not allowed it."

    def clean(self) -> None:
        audio, text = (self.cleaned_data.get(f"{part}_retention_days") for part in ("audio", "text"))
        if audio and text and audio > text:
            self.add_error(
                "audio_retention_days", "Audio is erased with its text, so it cannot be kept longer."
            )
        elif not self.cleaned_data.get("sure"):
            self._ask_before_expiring("audio", audio)
            self._ask_before_expiring("text", text)

    def _ask_before_expiring(self, part: str, days: int | None) -> None:
        """A 7 that was meant as years would erase nearly all of a clinic's records within the hour."""
        field = f"{part}_retention_days"
        if days and field in self.changed_data and (count := retention.finished(self.instance, days).count()):
            self.fields["sure"].widget = forms.CheckboxInput()
            self.add_error(
                field,
                f"Within the hour, this removes the {part} of up to {count:,} of your dictations for good. "
                "If you mean it, tick the box below.",
            )


def _choice(setting: str, label: str) -> forms.TypedChoiceField:
    choices = CHOICES[setting]
    return forms.TypedChoiceField(
        label=label,
        choices=list(choices.items()),
        coerce=lambda text: {str(each): each for each in choices}[text],
    )


def _lines(label: str, rows: int, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(label=label, required=False, max_length=2000, widget=widget, help_text=help_text)


class StyleForm(forms.Form):
    letterhead = _lines("Letterhead", 3, "The clinic's name, then its address and numbers.")
    headings = _lines("Headings", 5, "One on each line, in the order that you want the sections.")
    date_order = _choice("date_order", "Dates")
    frequencies = _choice("frequencies", "Routes and frequencies")
    small_numbers = _choice("small_numbers", "Counts under ten")
    spelling = _choice("spelling", "Spelling")
    sentence_spaces = _choice("sentence_spaces", "Spacing")
    expand_diagnoses = forms.BooleanField(label="Write out abbreviations in diagnoses", required=False)
    pressure_unit = forms.BooleanField(label="Add mmHg to blood pressures", required=False)
    style_notes = _lines("Notes for the editors", 3, "Shown to the people who finish your reports.")

    def __init__(self, clinic: Clinic, data: Any) -> None:
        style = Style.from_json(clinic.style)
        texts = {"headings": "\n".join(style.headings), "style_notes": clinic.style_notes}
        super().__init__(data, initial=style.to_json() | texts)

    def style(self) -> Style:
        chosen = {name: value for name, value in self.cleaned_data.items() if name != "style_notes"}
        chosen["letterhead"] = "\n".join(chosen["letterhead"].splitlines())
        return Style.from_json(chosen | {"headings": chosen["headings"].splitlines()})


class AuthorForm(forms.ModelForm):
    class Meta:
        model = Author
        fields = ["name"]

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.clinic.authors.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("There is already an author of this name.")
        return name


class NormalForm(forms.ModelForm):
    class Meta:
        model = Normal
        fields = ["name", "text"]
        help_texts = {
            "name": "As it is said: “chest exam” for “insert my normal chest exam”.",
            "text": "Put what must be filled in between square brackets, such as [pulse].",
        }

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.instance.author.normals.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("This author already has a normal of this name.")
        return name

    def clean_text(self) -> str:
        return self.cleaned_data["text"].replace("\r\n", "\n")


class TermsForm(forms.Form):
    words = forms.CharField(
        label="Words or names",
        required=False,
        max_length=100_000,
        widget=forms.Textarea({"rows": 4}),
        help_text="One on each line: new drugs, local places, colleagues. The next cycle learns them.",
    )
    type = forms.ChoiceField(label="They are", required=False)
    sheet = forms.FileField(
        label="Or a list",
        required=False,
        help_text="CSV or XLSX, with the columns “term” and “type”. A list only scores: it is not learned.",
    )

    def __init__(self, *args: Any) -> None:
        from scoring.terms import TYPES

        super().__init__(*args)
        choices = [("", "Names or other words"), *((each, each.capitalize()) for each in TYPES)]
        self.fields["type"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        """Leaves them, unsaved, in `terms`: first the typed ones, then the list's."""
        from formatting.files.sheets import MOST_BYTES
        from scoring.term_lists import read_terms

        kind = self.cleaned_data.get("type", "")
        terms = [(line, kind, "") for line in self.cleaned_data.get("words", "").splitlines() if line.strip()]
        if sheet := self.cleaned_data.get("sheet"):
            try:
                listed = read_terms(sheet.name, sheet.read(MOST_BYTES + 1))
                terms += [(text, kind, sheet.name[:200]) for text, kind in listed]
            except ValueError as error:
                raise forms.ValidationError(str(error)) from None
        self.terms = [
            Term(text=" ".join(text.split()), type=kind, source=source) for text, kind, source in terms
        ]
        if not self.terms and not self.errors:
            raise forms.ValidationError("Type some words, or choose a list.")
        if any(len(term.text) > 200 for term in self.terms):
            raise forms.ValidationError("A term may have 200 characters at most. Put each on its own line.")


class ArchiveForm(forms.Form):
    file = forms.FileField(
        help_text="Past reports: a ZIP of Word, RTF or text files, or a sheet with one in each row."
    )
    genre = forms.ChoiceField(label="They came from", choices=[(each, f"{each.label}s") for each in Genre])
    column = forms.CharField(
        required=False,
        max_length=100,
        help_text="Optional: the heading of a sheet's column of report text.",
    )


class KeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “Front desk PC”.")
