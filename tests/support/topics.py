"""Reading a page's topics as live.js does."""

import re
from urllib.parse import urlencode


def topics_in(html):
    """Each one's feed, handle and version."""
    return [list(each) for each in re.findall(r'data-feed="(\w+)" data-topic="([^"]+)" value="([^"]*)"', html)]


def question(topics, *, wait=False):
    pairs = [pair for _feed, handle, version in topics for pair in (("topic", handle), ("version", version))]
    return f"/live/?{urlencode(pairs)}{'&wait=' * wait}"
