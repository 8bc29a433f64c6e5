"""Database tools, jobs, caching, rate limits and processes. Nothing here knows about leagues."""
