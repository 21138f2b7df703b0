import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

import records.models.clinics


def index_for_search(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """Lets PostgreSQL find part of a patient's name or number without reading every row."""
    if editor.connection.vendor == "postgresql":
        columns = ", ".join(
            f"upper({name}) gin_trgm_ops" for name in ("patient_name", "record_number", "file_name")
        )
        editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        editor.execute(f"CREATE INDEX dictation_search ON records_dictation USING gin ({columns})")


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                ("last_login", models.DateTimeField(blank=True, null=True, verbose_name="last login")),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("email", models.EmailField(max_length=254, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("admin", "Admin"),
                            ("worker", "Worker"),
                            ("staff", "Clinic staff"),
                            ("clinician", "Clinician"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Switching this off signs them out at once.",
                        verbose_name="Active",
                    ),
                ),
                (
                    "may_transcribe",
                    models.BooleanField(default=False, verbose_name="Crowd-T: corrects transcripts"),
                ),
                ("may_edit", models.BooleanField(default=False, verbose_name="Crowd-R: finishes reports")),
                ("may_review", models.BooleanField(default=False, verbose_name="Reviews the work of others")),
                (
                    "is_trainee",
                    models.BooleanField(default=False, verbose_name="Trainee: every job is reviewed"),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Archive",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "genre",
                    models.CharField(
                        choices=[("dictation", "Dictation"), ("consultation", "Consultation")],
                        default="dictation",
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                ("report_count", models.PositiveIntegerField()),
                ("word_count", models.PositiveBigIntegerField()),
                ("unreadable", models.JSONField(blank=True, default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Clinic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "time_zone",
                    models.CharField(choices=records.models.clinics.time_zones, default="UTC", max_length=64),
                ),
                (
                    "turnaround_hours",
                    models.PositiveIntegerField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(720),
                        ],
                    ),
                ),
                (
                    "stat_turnaround_hours",
                    models.PositiveIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(720),
                        ],
                        verbose_name="STAT turnaround hours",
                    ),
                ),
                ("style", models.JSONField(blank=True, default=dict)),
                (
                    "style_notes",
                    models.TextField(blank=True, help_text="Shown to the people who finish your reports."),
                ),
                (
                    "recorder_password",
                    models.CharField(blank=True, help_text="Opens encrypted DS2 files.", max_length=64),
                ),
                (
                    "llm_allowed",
                    models.BooleanField(
                        default=False,
                        help_text="The clinic can still decline in its settings.",
                        verbose_name="May use the LLM endpoint",
                    ),
                ),
                (
                    "llm_accepted",
                    models.BooleanField(
                        default=True, verbose_name="Our text may go to the service's LLM endpoint"
                    ),
                ),
                (
                    "training_accepted",
                    models.BooleanField(
                        default=True, verbose_name="Our corrected work may train our own models"
                    ),
                ),
                (
                    "audio_retention_days",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                (
                    "text_retention_days",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(36500),
                        ],
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Purge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ArchivedReport",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("author", models.TextField(blank=True)),
                ("text", models.TextField()),
                (
                    "archive",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="records.archive",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="AuditEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("action", models.CharField(max_length=64)),
                ("subject", models.CharField(blank=True, db_index=True, max_length=64)),
                ("detail", models.JSONField(blank=True, default=dict)),
                (
                    "actor",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "clinic",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.clinic",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="AuditSeal",
            fields=[
                ("position", models.PositiveBigIntegerField(primary_key=True, serialize=False)),
                ("digest", models.CharField(max_length=64)),
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="seal",
                        to="records.auditevent",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Author",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "user",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="author",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "clinic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="authors",
                        to="records.clinic",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.AddField(
            model_name="archive",
            name="clinic",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="archives",
                to="records.clinic",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="clinic",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="people",
                to="records.clinic",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="works_for",
            field=models.ManyToManyField(blank=True, related_name="workers", to="records.clinic"),
        ),
        migrations.CreateModel(
            name="Dictation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("patient_name", models.CharField(blank=True, max_length=200)),
                ("birth_date", models.DateField(blank=True, null=True, verbose_name="Date of birth")),
                ("record_number", models.CharField(blank=True, max_length=64)),
                ("service_date", models.DateField(blank=True, null=True, verbose_name="Date of service")),
                (
                    "work_type",
                    models.CharField(
                        choices=[
                            ("note", "Clinic note"),
                            ("letter", "Letter"),
                            ("history", "History and physical"),
                            ("operation", "Operative note"),
                            ("discharge", "Discharge summary"),
                            ("imaging", "Imaging report"),
                            ("consultation", "Recorded consultation"),
                        ],
                        default="note",
                        max_length=16,
                    ),
                ),
                ("stat", models.BooleanField(default=False, verbose_name="STAT")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("drafting", "Drafting"),
                            ("failed", "Failed"),
                            ("transcribing", "Transcribing"),
                            ("editing", "Editing"),
                            ("reviewing", "Reviewing"),
                            ("held", "Held"),
                            ("delivered", "Delivered"),
                            ("signed", "Signed"),
                            ("cancelled", "Cancelled"),
                            ("split", "Split"),
                        ],
                        default="drafting",
                        max_length=16,
                    ),
                ),
                ("state_since", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "held_from",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("drafting", "Drafting"),
                            ("failed", "Failed"),
                            ("transcribing", "Transcribing"),
                            ("editing", "Editing"),
                            ("reviewing", "Reviewing"),
                            ("held", "Held"),
                            ("delivered", "Delivered"),
                            ("signed", "Signed"),
                            ("cancelled", "Cancelled"),
                            ("split", "Split"),
                        ],
                        max_length=16,
                    ),
                ),
                ("failure", models.CharField(blank=True, max_length=300)),
                ("unsettled", models.BooleanField(default=False)),
                ("second_listen", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField()),
                ("delivered_at", models.DateTimeField(blank=True, null=True)),
                ("file_name", models.CharField(max_length=255)),
                ("checksum", models.CharField(max_length=64)),
                ("duration", models.FloatField()),
                ("audio", models.FileField(blank=True, max_length=200, upload_to="")),
                ("playback", models.FileField(blank=True, max_length=200, upload_to="")),
                ("peaks", models.FileField(blank=True, max_length=200, upload_to="")),
                ("hypotheses", models.JSONField(blank=True, default=dict)),
                ("offset", models.FloatField(blank=True, null=True)),
                ("heard", models.BooleanField(default=False)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("busy_until", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="dictations",
                        to="records.author",
                    ),
                ),
                (
                    "clinic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="dictations",
                        to="records.clinic",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="parts",
                        to="records.dictation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LlmReply",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("reply", models.JSONField()),
                (
                    "dictation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="llm_replies",
                        to="records.dictation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Normal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("text", models.TextField(max_length=20000)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="normals",
                        to="records.author",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(max_length=2000)),
                ("bad_audio", models.BooleanField(default=False)),
                ("asked_at", models.DateTimeField(auto_now_add=True)),
                ("answer", models.TextField(blank=True, max_length=2000)),
                ("answered_at", models.DateTimeField(blank=True, null=True)),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dictation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="records.dictation",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ScoreSlice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.FloatField()),
                ("end", models.FloatField()),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("took", models.FloatField(blank=True, null=True)),
                (
                    "dictation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="score_slices",
                        to="records.dictation",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
            },
        ),
        migrations.CreateModel(
            name="StoredRelease",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "genre",
                    models.CharField(
                        choices=[("dictation", "Dictation"), ("consultation", "Consultation")], max_length=16
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("live", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("deployed_at", models.DateTimeField(blank=True, null=True)),
                ("destroyed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "clinic",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="records.clinic",
                    ),
                ),
                ("learned_from", models.ManyToManyField(related_name="releases", to="records.dictation")),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("draft", "Machine draft"),
                            ("transcript", "Transcript"),
                            ("formatted", "Formatter's report"),
                            ("report", "Report"),
                            ("signed", "Signed report"),
                            ("addendum", "Addendum"),
                            ("retraction", "Retraction"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("data", models.JSONField(blank=True, default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="revisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "dictation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="records.dictation",
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="records.revision",
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="records.storedrelease",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Term",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200)),
                ("type", models.CharField(blank=True, max_length=32)),
                ("source", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "clinic",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="terms",
                        to="records.clinic",
                    ),
                ),
            ],
            options={
                "ordering": ["text"],
            },
        ),
        migrations.AddConstraint(
            model_name="author",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), models.F("clinic"), name="one_author_to_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.CheckConstraint(
                condition=models.Q(("role__in", ["staff", "clinician"]), ("clinic", None), _connector="XOR"),
                name="only_clinic_roles_have_a_clinic",
            ),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["clinic", "-created_at"], name="records_dic_clinic__9510f8_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["clinic", "checksum"], name="records_dic_clinic__ba39e2_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["clinic", "state", "-id"], name="records_dic_clinic__9168b0_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["clinic", "state_since"], name="records_dic_clinic__a53675_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["delivered_at"], name="records_dic_deliver_fc8539_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(fields=["state", "-stat", "due_at"], name="records_dic_state_dd3813_idx"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(
                condition=models.Q(("unsettled", True)), fields=["id"], name="unsettled_dictations"
            ),
        ),
        migrations.AddConstraint(
            model_name="llmreply",
            constraint=models.UniqueConstraint(fields=("dictation", "key"), name="one_reply_to_a_request"),
        ),
        migrations.AddConstraint(
            model_name="normal",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"), models.F("author"), name="one_normal_to_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="scoreslice",
            constraint=models.UniqueConstraint(fields=("dictation", "start"), name="audio_is_heard_once"),
        ),
        migrations.AddConstraint(
            model_name="storedrelease",
            constraint=models.UniqueConstraint(
                fields=("clinic", "genre", "number"), name="releases_are_numbered"
            ),
        ),
        migrations.AddConstraint(
            model_name="storedrelease",
            constraint=models.UniqueConstraint(
                condition=models.Q(("live", True)), fields=("clinic", "genre"), name="one_live_release"
            ),
        ),
        migrations.AddIndex(
            model_name="auditevent",
            index=models.Index(fields=["action", "id"], name="events_by_action"),
        ),
        migrations.AddIndex(
            model_name="dictation",
            index=models.Index(
                condition=models.Q(("work_type", "consultation")),
                fields=["clinic", "id"],
                name="consultations",
            ),
        ),
        migrations.RunPython(index_for_search, migrations.RunPython.noop),
    ]
