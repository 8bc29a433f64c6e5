"""What fair play reads."""
