"""Settings. With no environment variable set, the site runs on one machine out of its data folder."""

import os
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE
from django.core.exceptions import ImproperlyConfigured

from leaderboard.server import data_dir, service_urls

env = environ.Env()
CODE = Path(__file__).resolve().parent.parent
DATA = data_dir.data_folder()


def _number(name: str, default: int, least: int = 1) -> int:
    value = env.str(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number, at least {least}.")
    return int(value)


# Address

PUBLIC_URL = (env.str("GOLDBOARD_PUBLIC_URL", "") or data_dir.served_url()).rstrip("/")
_address = urlsplit(PUBLIC_URL)
_https = _address.scheme == "https"
ALLOWED_HOSTS = [
    _address.hostname,
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("GOLDBOARD_HOSTS", default=[]),
]
CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
# The site speaks no TLS itself, so an https address means that there is a proxy in front of it.
PROXIES = _number("GOLDBOARD_PROXIES", int(_https), least=0)

# Security

DEBUG = False
SECRET_KEY_IN_FOLDER = not env.str("GOLDBOARD_SECRET_KEY", "")
SECRET_KEY = data_dir.secret_key() if SECRET_KEY_IN_FOLDER else env.str("GOLDBOARD_SECRET_KEY")
if len(SECRET_KEY) < 50 or len(set(SECRET_KEY)) < 5:
    raise ImproperlyConfigured("GOLDBOARD_SECRET_KEY needs 50 random characters: try `openssl rand -hex 32`.")
METRICS_TOKEN = env.str("GOLDBOARD_METRICS_TOKEN", "")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = _https
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if _https else 0
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if _https else None
SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # Plotly styles its figures inline.
        "img-src": [SELF, "data:", "blob:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "frame-ancestors": [NONE],
    }
}

# Limits

MAX_ENTRY_BYTES = _number("GOLDBOARD_MAX_ENTRY_MB", 64) * 2**20
MAX_BUNDLE_BYTES = _number("GOLDBOARD_MAX_BUNDLE_MB", 1024) * 2**20
FREE_UPLOADS_PER_HOUR = _number("GOLDBOARD_FREE_UPLOADS_PER_HOUR", 100)
POSTS_PER_MINUTE = _number("GOLDBOARD_POSTS_PER_MINUTE", 300)
JOB_SECONDS = _number("GOLDBOARD_JOB_SECONDS", 120)
LEASE_SECONDS = _number("GOLDBOARD_LEASE_SECONDS", 9, least=3)
JOB_MEMORY_BYTES = _number("GOLDBOARD_JOB_MEMORY_MB", 4096) * 2**20
LIVE_SECONDS = _number("GOLDBOARD_LIVE_REPLY_MS", 60_000) / 1000
LIVE_TESTS_PER_HOUR = _number("GOLDBOARD_LIVE_TESTS_PER_HOUR", 30)
try:  # Where teams' servers may be, besides the public internet.
    LIVE_NETWORKS = [ip_network(each.strip()) for each in env.list("GOLDBOARD_LIVE_NETWORKS", default=[])]
except ValueError as error:
    raise ImproperlyConfigured(f"GOLDBOARD_LIVE_NETWORKS lists ranges like 10.2.0.0/16: {error}.") from error

_cores = min(os.cpu_count() or 1, 4)
WEB_PROCESSES = _number("GOLDBOARD_WEB_PROCESSES", _cores)
SCORING_PROCESSES = _number("GOLDBOARD_SCORING_PROCESSES", _cores)
ANALYSIS_PROCESSES = _number("GOLDBOARD_ANALYSIS_PROCESSES", 2)

# Django

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "ninja",
    "leaderboard",
]
MIDDLEWARE = [
    "leaderboard.middleware.ClientAddressMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "leaderboard.middleware.RequestLimitMiddleware",
]
ROOT_URLCONF = "leaderboard.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CODE / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "leaderboard.templatetags.goldboard",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
STATICFILES_DIRS = [CODE / "static"]
WHITENOISE_USE_FINDERS = True

# Database, files, cache and broker

if _database_url := service_urls.read("DATABASE_URL"):
    _database: dict[str, Any] = env.db_url_config(_database_url)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA / "goldboard.sqlite3"}
if _database["ENGINE"].endswith("sqlite3"):
    _database["ENGINE"] = "leaderboard.server.sqlite3"
else:
    # A server that has vanished must be noticed in seconds, and not after the system's quarter of an hour.
    _timeouts = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}
    _database["OPTIONS"] = _timeouts | _database.get("OPTIONS", {})
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "leaderboard.server.storage.DurableStorage",
        "OPTIONS": {"location": DATA / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("GOLDBOARD_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "leaderboard.server.s3.PrivateBucket",
        "OPTIONS": {"bucket_name": _bucket, "endpoint_url": env.str("GOLDBOARD_S3_ENDPOINT", "") or None},
    }

REDIS_URL = service_urls.read("REDIS_URL")
_in_redis = {
    "BACKEND": "django.core.cache.backends.redis.RedisCache",
    "LOCATION": REDIS_URL,
    "OPTIONS": {"socket_connect_timeout": 0.25, "socket_timeout": 0.25},
}
_in_folder = {
    "BACKEND": "leaderboard.server.cache.FolderCache",
    "TIMEOUT": 60,  # Each count renews a rate limit's counter for this long.
    "LOCATION": DATA / "cache",
    "OPTIONS": {"MAX_ENTRIES": 10_000},
}
CACHES = {
    # For rate limits and signs of life. It is "shared" or, while that is out of reach, "fallback".
    "default": {"BACKEND": "leaderboard.server.cache.FallbackCache"},
    "shared": _in_redis if REDIS_URL else _in_folder,
    "fallback": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": "fallback"},
    "pages": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

# Accounts and mail

AUTH_USER_MODEL = "leaderboard.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

_mail_url = service_urls.read("EMAIL_URL")
SENDS_MAIL = bool(_mail_url)
globals().update(env.email_url_config(_mail_url or "dummymail://"))
if _mail_url.startswith("smtp"):
    EMAIL_BACKEND = "leaderboard.server.smtp.EmailBackend"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("GOLDBOARD_MAIL_FROM", f"goldboard@{_address.hostname}")

ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "mandatory" if SENDS_MAIL else "none"
# A whole classroom may share one address. The limits for each account are allauth's own.
ACCOUNT_RATE_LIMITS = {
    "signup": "200/m/ip",
    "login": "200/m/ip",
    "login_failed": "30/m/ip,5/300s/key",
    "reset_password": "60/m/ip,5/m/key",
    "reset_password_from_key": "200/m/ip",
}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_ADAPTER = "leaderboard.views.accounts.Adapter"
ACCOUNT_FORMS = {"add_email": "leaderboard.views.accounts.ChangeAddressForm"}
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Goldboard] "
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa", *(["code"] if SENDS_MAIL else [])]
MFA_ALLOW_UNVERIFIED_EMAIL = not SENDS_MAIL
MFA_TOTP_ISSUER = "Goldboard"

if env.str("GOLDBOARD_OIDC_URL", ""):
    _provider = {
        "provider_id": "sso",
        "name": env.str("GOLDBOARD_OIDC_NAME", "Single sign-on"),
        "client_id": env.str("GOLDBOARD_OIDC_CLIENT_ID"),
        "secret": env.str("GOLDBOARD_OIDC_SECRET"),
        "settings": {"server_url": env.str("GOLDBOARD_OIDC_URL")},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [_provider], "OAUTH_PKCE_ENABLED": True}}

# Logs

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "leaderboard.server.logs.Formatter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": [lambda record: bool(record.exc_info)]},
        "leaderboard": {"level": env.str("GOLDBOARD_LOG_LEVEL", "").upper() or "WARNING"},
    },
}
