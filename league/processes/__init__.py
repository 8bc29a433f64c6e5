"""The processes that `serve` and `worker` keep running."""
