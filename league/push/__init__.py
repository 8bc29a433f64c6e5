"""Web push, as a channel of the outbox."""
