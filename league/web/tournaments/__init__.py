"""The pages of championships and brackets. The ladder's own views hand over to these where the two differ."""
