import atexit
import os
import shutil
import tempfile

# Tests never touch a real data folder.
os.environ["LADDERHOUSE_HOME"] = _home = tempfile.mkdtemp(prefix="ladderhouse-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from league.settings import *  # noqa: E402, F403
from league.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    # A file, because an in-memory database has no WAL and cannot be shared with other threads and processes.
    DATABASES["default"]["NAME"] = HOME / "ladderhouse.sqlite3"
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
TIME_ZONE = "Europe/London"
