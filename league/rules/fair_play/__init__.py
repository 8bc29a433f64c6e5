"""Finding second accounts and boosting, and the way back for the accused."""
