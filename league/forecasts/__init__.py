"""What is likely to happen in a league or knockout: each fixture's chances, and who will come out on top."""
