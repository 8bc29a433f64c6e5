"""Reading results from spreadsheets, and exporting competitions as CSV or JSON."""
