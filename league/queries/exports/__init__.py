"""A competition as a file, a piece at a time and all from one revision."""

from league.queries.exports.as_csv import csv_export
from league.queries.exports.as_json import json_export

__all__ = ["csv_export", "json_export"]
