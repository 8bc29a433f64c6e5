"""The join link, sign-up with a waiting list, pairs, and check-in."""
