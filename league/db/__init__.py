"""Snapshots and bulk reads and writes: the only code that knows SQLite from PostgreSQL."""
