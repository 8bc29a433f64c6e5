from django.contrib.sessions.backends.db import SessionStore


def clear_expired_sessions() -> None:
    SessionStore.clear_expired()
