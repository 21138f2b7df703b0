"""Everything that an operator sets comes from the environment: see docs/operating.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from csp.constants import NONCE, NONE, SELF
from django.conf import global_settings

from dictaloop import home, logs

django_stubs_ext.monkeypatch()
env = os.environ.get

DATA = home.prepare(home.data_folder())
SITE_URL = (env("DICTALOOP_URL") or "http://127.0.0.1:8000").rstrip("/")
SITE_HOST = urlsplit(SITE_URL).hostname
if urlsplit(SITE_URL).scheme not in ("http", "https") or not SITE_HOST or urlsplit(SITE_URL).path:
    raise ValueError(
        f"DICTALOOP_URL must be like https://dictaloop.example.org, with no path: not {SITE_URL}"
    )
LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
BEYOND_LOOPBACK = SITE_HOST not in LOOPBACK
DEMO = env("DICTALOOP_DEMO") == "1"

DEBUG = False
SECRET_KEY = env("DICTALOOP_SECRET_KEY") or home.secret_key(DATA)
ALLOWED_HOSTS = [SITE_HOST, *LOOPBACK]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
ROOT_URLCONF = "dictaloop.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env("DICTALOOP_TIME_ZONE") or "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "dictaloop",
    "records",
    "clinics",
    "crowd",
    "lm_training.cycles",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]

MIDDLEWARE = [
    "dictaloop.middleware.health",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dictaloop.middleware.refuse_oversize",
    "dictaloop.middleware.never_store",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dictaloop.middleware.SignInRequired",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "dictaloop.middleware.require_second_factor",
    "dictaloop.middleware.stay_signed_in",
    "dictaloop.middleware.clinic_time",
]

PACKAGE = Path(__file__).parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the templates inside this package; a checkout has them at its root.
        "DIRS": [PACKAGE / "templates", PACKAGE.parents[1] / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["records.templatetags.pages"],
        },
    }
]
FORM_RENDERER = "records.forms.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

DATABASES = {
    "default": dj_database_url.parse(
        env("DATABASE_URL") or "sqlite://:memory:", conn_max_age=300, conn_health_checks=True
    )
}
if not env("DATABASE_URL"):
    DATABASES["default"] |= {
        "NAME": str(DATA / "dictaloop.sqlite3"),
        "OPTIONS": {
            # Immediate transactions take the write lock first, which stands in for row locks.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "rate_limits",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

MEDIA_ROOT = DATA / "files"
RELEASE_MIRRORS = DATA / "mirrors"
if bucket := env("DICTALOOP_S3_BUCKET"):
    STORAGES = global_settings.STORAGES | {
        "default": {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": {"bucket_name": bucket}}
    }
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = DATA / "tmp"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20

AUTH_USER_MODEL = "records.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.Argon2PasswordHasher"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 7 * 24 * 3600
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "records.accounts.InvitationOnly"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = False
MFA_TOTP_ISSUER = "Dictaloop"
# A code that changes while it is being typed still counts.
MFA_TOTP_TOLERANCE = 1
MFA_ALLOW_UNVERIFIED_EMAIL = True
SESSION_COOKIE_AGE = 60 * int(env("DICTALOOP_IDLE_MINUTES") or 30)
# Messages may name a patient, so they stay out of cookies.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

METRICS_TOKEN = env("DICTALOOP_METRICS_TOKEN", "")

if SITE_URL.startswith("https://"):
    # Without this, every visitor would share the proxy's address, and so its sign-in limits.
    ALLAUTH_TRUSTED_PROXY_COUNT = 1
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, NONCE],
        "img-src": [SELF, "data:"],
        "media-src": [SELF, "blob:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

EMAIL_HOST = env("DICTALOOP_SMTP_HOST", "")
EMAIL_PORT = int(env("DICTALOOP_SMTP_PORT") or 587)
EMAIL_HOST_USER = env("DICTALOOP_SMTP_USER", "")
EMAIL_HOST_PASSWORD = env("DICTALOOP_SMTP_PASSWORD", "")
EMAIL_USE_TLS = EMAIL_HOST not in LOOPBACK
EMAIL_TIMEOUT = 20
EMAIL_BACKEND = f"django.core.mail.backends.{'smtp' if EMAIL_HOST else 'dummy'}.EmailBackend"
DEFAULT_FROM_EMAIL = env("DICTALOOP_SMTP_FROM") or f"dictaloop@{SITE_HOST}"

CELERY_BROKER_URL = env("CELERY_BROKER_URL") or f"sqla+sqlite:///{DATA / 'broker.sqlite3'}"
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_TASK_DEFAULT_QUEUE = "pipeline"
CELERY_TASK_ROUTES = {
    "dictaloop.tasks.listen": {"queue": "recognition"},
    "dictaloop.tasks.draft": {"queue": "drafting"},
    "dictaloop.tasks.prepare_playback": {"queue": "drafting"},
    "lm_training.cycles.tasks.run_*": {"queue": "training"},
    "records.tasks.check_audit_log": {"queue": "training"},
    "clinics.tasks.deliver*": {"queue": "delivery"},
}
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in {
        "dictaloop.tasks.sweep": 15,
        "dictaloop.tasks.tidy": 3600,
        "crowd.tasks.sweep": 30,
        "clinics.tasks.sweep": 15,
        "clinics.tasks.expire": 3600,
        "lm_training.cycles.tasks.sweep": 30,
    }.items()
}

LOG_LEVEL = (env("DICTALOOP_LOG_LEVEL") or "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "dictaloop.logs.Formatter"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "json", "filters": [logs.is_discreet]}
    },
    "root": {"handlers": ["console"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # A fault in the middle of a download reaches gunicorn, whose own handler would print its message.
        "gunicorn.error": {"handlers": [], "propagate": True},
    },
}

from clinics.api.settings import REST_FRAMEWORK, SPECTACULAR_SETTINGS  # noqa: E402, F401
from lm_training.cycles.settings import CYCLES  # noqa: E402, F401
