from typing import Any, get_args

from django.core.files.uploadedfile import UploadedFile
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from clinics.filing import Status
from clinics.forms.dictations import DETAILS, plausible
from clinics.uploads import MOST_HYPOTHESES, find_author, read_hypotheses
from records.models import Archive, Author, Dictation, Genre, Question, State, WorkType


class AuthorSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id", read_only=True)

    class Meta:
        model = Author
        fields = ["id", "name"]


class QuestionSerializer(serializers.ModelSerializer):
    class Meta:
        model = Question
        fields = read_only_fields = ["text", "bad_audio", "asked_at", "answer", "answered_at"]


class DictationSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id", read_only=True)
    reference = serializers.CharField(source="__str__", read_only=True, help_text="As the pages show it.")
    author = AuthorSerializer(read_only=True, allow_null=True)
    questions = QuestionSerializer(many=True, read_only=True)
    parts = serializers.SerializerMethodField(help_text="The dictations that a split recording became.")

    class Meta:
        model = Dictation
        fields = read_only_fields = [
            *("id", "reference", "state", "state_since", "failure", *DETAILS),
            *("file_name", "duration", "created_at", "due_at", "delivered_at", "questions", "parts"),
        ]

    @extend_schema_field(serializers.ListField(child=serializers.UUIDField()))
    def get_parts(self, dictation: Dictation) -> list[str]:
        return [str(part.public_id) for part in dictation.parts.all()]


class Strict(serializers.Serializer):
    # Or a misspelt name would file a recording under no patient, or list everything, and nobody notice.
    also_allowed: tuple[str, ...] = ()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := sorted(set(self.initial_data) - {*self.fields, *self.also_allowed}):
            names = [name.encode(errors="replace").decode() for name in unknown]
            raise serializers.ValidationError(dict.fromkeys(names, "There is no such field."))
        return attrs


class DetailsSerializer(Strict):
    patient_name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    birth_date = serializers.DateField(required=False, allow_null=True, validators=[plausible])
    record_number = serializers.CharField(max_length=64, required=False, allow_blank=True)
    service_date = serializers.DateField(required=False, allow_null=True, validators=[plausible])
    author = serializers.CharField(
        max_length=200,
        required=False,
        allow_blank=True,
        help_text="The id or the name of one of the authors.",
    )
    work_type = serializers.ChoiceField(WorkType.choices, required=False)
    stat = serializers.BooleanField(required=False)

    def validate_author(self, name: str) -> Author | None:
        try:
            return find_author(self.context["clinic"].authors.all(), name) if name else None
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class UploadSerializer(DetailsSerializer):
    audio = serializers.FileField(help_text="Up to 1 GB and 4 hours.")
    hypotheses = serializers.ListField(
        child=serializers.FileField(),
        required=False,
        max_length=MOST_HYPOTHESES,
        help_text="Other engines' transcripts, as text or Whisper JSON, named for the engine: whisper.json.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        files: list[UploadedFile] = attrs.get("hypotheses", [])
        try:
            return super().validate(attrs) | {"hypotheses": read_hypotheses(files, attrs["audio"].name)}
        except ValueError as error:
            raise serializers.ValidationError({"hypotheses": str(error)}) from None


class FilterSerializer(Strict):
    also_allowed = ("cursor", "limit")
    state = serializers.ChoiceField(State.choices, required=False)
    author = serializers.UUIDField(required=False)
    changed_since = serializers.DateTimeField(
        required=False, help_text="Whose state or finished report changed at or after this."
    )


class AnswerSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=2000)


class WordSerializer(serializers.Serializer):
    text = serializers.CharField()
    start = serializers.FloatField(allow_null=True, help_text="Seconds. Null once the audio has expired.")
    end = serializers.FloatField(allow_null=True)


class TranscriptSerializer(serializers.Serializer):
    checked = serializers.BooleanField(help_text="False for a machine draft, which no person has corrected.")
    text = serializers.CharField(allow_blank=True)
    words = WordSerializer(many=True)


class AddendumSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="public_id")
    text = serializers.CharField()
    signed_at = serializers.DateTimeField(source="created_at")


class ReportSerializer(serializers.Serializer):
    document = serializers.UUIDField(help_text="Stays the same from draft to signed. A retraction ends it.")
    status = serializers.ChoiceField(
        get_args(Status), help_text="A draft is not checked, and is not for clinical use."
    )
    patient_name = serializers.CharField(allow_blank=True)
    birth_date = serializers.DateField(allow_null=True)
    record_number = serializers.CharField(allow_blank=True)
    text = serializers.CharField(allow_blank=True)
    blanks = serializers.IntegerField(help_text="How many places are still to be filled in.")
    signed_at = serializers.DateTimeField(allow_null=True)
    addenda = AddendumSerializer(many=True)
    retracted = serializers.ListField(
        child=serializers.UUIDField(),
        help_text="This dictation's earlier documents. Withdraw any that you filed.",
    )


class ArchiveUploadSerializer(serializers.Serializer):
    file = serializers.FileField(
        help_text="A ZIP of Word, RTF or text files, or a sheet with a report in each row."
    )
    genre = serializers.ChoiceField(Genre.choices, default=Genre.DICTATION.value)
    column = serializers.CharField(
        max_length=100, required=False, help_text="A sheet's column of report text."
    )


class ArchiveSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="public_id", read_only=True)
    unreadable = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True)),
        read_only=True,
        help_text="Pairs of a file's name and why it could not be read.",
    )

    class Meta:
        model = Archive
        fields = read_only_fields = [
            *("id", "name", "genre", "report_count", "word_count", "unreadable", "created_at", "confirmed_at")
        ]
