from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password
from django.forms.renderers import TemplatesSetting
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from records.models import Author, Clinic, Role, User


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class LongSelect(forms.Select):
    """Django renders two templates for each option, which takes 100 ms for the time zones."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices = ((key, " selected" * (key == value), label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', choices)
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="Ten characters or more.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class FirstAdminForm(PasswordForm, forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email"]


class ClinicForm(forms.ModelForm):
    class Meta:
        model = Clinic
        fields = ["name", "time_zone", "turnaround_hours", "stat_turnaround_hours", "llm_allowed"]
        widgets = {"time_zone": LongSelect}


class PersonForm(forms.ModelForm):
    """For an admin, or anyone whose role and clinic are already set on the instance."""

    class Meta:
        model = User
        fields = ["name", "email", "is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.instance.pk:
            del self.fields["is_active"]


class ClinicPersonForm(PersonForm):
    role = forms.ChoiceField(
        choices=[(role, role.label) for role in (Role.STAFF, Role.CLINICIAN)],
        help_text="Staff upload and manage the clinic. Clinicians upload, and sign their own reports.",
    )

    class Meta(PersonForm.Meta):
        fields = ["name", "email", "role", "is_active"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            del self.fields["role"]

    def clean(self) -> None:
        super().clean()
        name = self.cleaned_data.get("name", "")
        taken = Author.objects.filter(clinic=self.instance.clinic, name__iexact=name, user__isnull=False)
        if self.cleaned_data.get("role") == Role.CLINICIAN and taken.exists():
            self.add_error(
                "name", "A clinician already signs under this name. Add an initial to tell them apart."
            )


class WorkerForm(PersonForm):
    class Meta(PersonForm.Meta):
        fields = [
            "name",
            "email",
            "may_transcribe",
            "may_edit",
            "may_review",
            "is_trainee",
            "works_for",
            "is_active",
        ]
        widgets = {"works_for": forms.CheckboxSelectMultiple}
        help_texts = {"works_for": "They hear these clinics' dictations, and no others."}
