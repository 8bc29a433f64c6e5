"""Courts and their hours, a timetable for the fixtures, and calling each match to its court."""
