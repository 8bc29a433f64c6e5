"""Neither tests nor the processes that they start can reach a real data folder, database, Redis or mail server."""

import atexit
import os
import shutil
import tempfile

os.environ["LADDERHOUSE_HOME"] = _home = tempfile.mkdtemp(prefix="ladderhouse-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in ("REDIS_URL", "EMAIL_URL", "EMAIL_FROM", "SITE_URL", "SECRET_KEY", "LANGUAGE_CODE"):
    os.environ.pop(_name, None)
_PREFIXES = ("DISCORD_", "OIDC_", "SIGN_UP", "SLACK_", "STAFF_", "TRUSTED_", "WEBHOOK_")
for _name in [each for each in os.environ if each.startswith(_PREFIXES)]:
    del os.environ[_name]
os.environ["TIME_ZONE"] = "Europe/London"
os.environ.setdefault("DATABASE_URL", os.environ.get("TEST_DATABASE_URL", ""))

from league.settings import *  # noqa: E402, F403
from league.settings import DATABASES, HOME  # noqa: E402

# Django tests in a database of its own beside this one. Under another name, only pytest's own workers find the address.
os.environ["TEST_DATABASE_URL"] = os.environ.pop("DATABASE_URL")

if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # A file, because an in-memory database has no WAL and cannot be shared with other threads and processes.
    DATABASES["default"]["NAME"] = HOME / "ladderhouse.sqlite3"
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

# Otherwise the number of a page's queries would depend on the clock.
CLUB_KEPT_SECONDS = float("inf")

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
