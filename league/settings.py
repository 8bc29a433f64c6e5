"""Everything is configured through the environment; docs/operating.md lists the variables."""

from urllib.parse import urlsplit

import environ

from league import features
from league.accounts.settings import *  # noqa: F403
from league.infra import environment
from league.infra.environment import INSTALLED, PACKAGE, stored_secret_key

HOME = environment.data_folder()

DEBUG = False
SECRET_KEY = environment.value("SECRET_KEY") or stored_secret_key(HOME / "secret_key")
SITE_URL = environment.site_url()
_site = urlsplit(SITE_URL)
_host = f"[{_site.hostname}]" if _site.netloc.startswith("[") else _site.hostname
ALLOWED_HOSTS = ["*"] if environment.answers_to_any_name() else [_host, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "league.core.views.operations.refuse_form"
if _site.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = _site.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 180 * 24 * 60 * 60
    # HSTS for subdomains, and preloading, bind other sites on the same domain. That is for its owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
else:
    # They ask for settings that all follow from SITE_URL, which league.W008 says instead.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W008", "security.W012", "security.W016"]

DATABASES = {"default": environment.database(HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.redis_url()
REDIS_TIMEOUTS = {"socket_timeout": 0.5, "socket_connect_timeout": 0.5}
_in_redis = {"BACKEND": "league.infra.cache.RedisOrDatabaseCache", "LOCATION": [REDIS_URL], "OPTIONS": REDIS_TIMEOUTS}
_in_database = {
    "BACKEND": "django.core.cache.backends.db.DatabaseCache",
    "LOCATION": "league_cache",
    "OPTIONS": {"MAX_ENTRIES": 20_000},
}
CACHES = {
    # Shared by every process, as rate limits need.
    "default": _in_redis if REDIS_URL else _in_database,
    "database": _in_database,
    # Each process's own, for rendered tables. Their keys hold the revision, so nothing is ever invalidated.
    "pages": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 500}},
    # Each process's own too, for counting reads, which must never wait for the database's write lock.
    "usage": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "usage",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    },
}
# How long other processes may go on showing the club's former name, colour and logo.
CLUB_KEPT_SECONDS = 5.0

EMAIL_URL = environment.email_url()
vars().update(environ.Env.email_url_config(EMAIL_URL or "dummymail://"))
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.value("EMAIL_FROM", f"ladderhouse@{_host}")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "filters": {
        "unknown_host": {"()": lambda: environment.explain_unknown_host},
        "outage": {"()": "league.infra.db.diagnosis.OutageFilter"},
    },
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["outage"]},
        "django.security.DisallowedHost": {"filters": ["unknown_host"]},
    },
}

INSTALLED_APPS = [
    "league",
    "ratings",
    "league.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "ninja",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.discord",
    "allauth.socialaccount.providers.openid_connect",
]
MIDDLEWARE = [
    "league.infra.deadlines.note_arrival",
    "django.middleware.security.SecurityMiddleware",
    "league.core.api.cors.allow_public_reads",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "league.languages.views.speak_readers_language",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "league.core.views.middleware.mind_redirects",
    "league.core.views.middleware.content_security_policy",
    "league.demo.views.open_on_guide",
]
ROOT_URLCONF = "league.urls"
TEMPLATES = [
    {
        "BACKEND": "league.core.templates.Templates",
        "NAME": "django",
        # Found by two loaders, a template that extends its namesake would extend itself first.
        "DIRS": [] if INSTALLED else [PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "libraries": {
                "humanize": "league.infra.humanize",
                **{name.split(".")[1]: name for name in features.modules_named("tags")},
            },
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "league.core.services.api_tokens.NewPasswordRevokesTokens"},
]

# Django's default stays English, for the admin, commands and jobs. The variable of that name sets SITE_LANGUAGE.
LANGUAGE_CODE = "en-gb"
CATALOGUES = PACKAGE / "locale"
LANGUAGES = environment.languages(CATALOGUES)
SITE_LANGUAGE = environment.site_language([code for code, _name in LANGUAGES])
FORMAT_MODULE_PATH = "league.formats"
TIME_ZONE = environment.time_zone()

# Served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
