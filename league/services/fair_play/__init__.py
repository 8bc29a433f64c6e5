"""Everything that fair play writes."""
