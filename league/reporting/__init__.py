"""Players report results, confirm them and contest them, and organisers settle disputes."""
