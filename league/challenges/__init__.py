"""Challenge ladders: a list in which players challenge those just above them, and take their places by winning."""
