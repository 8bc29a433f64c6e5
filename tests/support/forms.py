"""Filling in the admin's forms as a browser without scripts would."""

from html import unescape
from html.parser import HTMLParser

from django.test import Client
from django.utils.html import strip_tags


class Fields(HTMLParser):
    """What the page's controls would send as they stand."""

    def __init__(self, html):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, kind = attributes.get("name"), attributes.get("type")
        if tag == "input" and name and kind != "submit":
            if kind not in ("checkbox", "radio"):
                self.values.setdefault(name, []).append(attributes.get("value", ""))
            elif "checked" in attributes:
                self.values.setdefault(name, []).append(attributes.get("value", "on"))
        elif tag == "select":
            self.select = name
        elif tag == "option" and self.select and "selected" in attributes:
            self.values.setdefault(self.select, []).append(attributes["value"])
        elif tag == "textarea":
            self.textarea = name

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.strip()]

    def handle_endtag(self, tag):
        self.select = None if tag == "select" else self.select
        self.textarea = None


class Page:
    def __init__(self, client, response):
        self.client, self.status = client, response.status_code
        self.url = response.wsgi_request.get_full_path()
        self.html = response.getvalue().decode()
        self.text = " ".join(unescape(strip_tags(self.html.replace("<", " <"))).split())

    def press(self, button="_save", values=(), button_value="", **more):
        data = {**Fields(self.html).values, **dict(values), **more, button: button_value}
        data = {name: value for name, value in data.items() if value is not None}
        return Page(self.client, self.client.post(self.url, data, follow=True))

    def preview(self, values=(), **more):
        return self.press("_preview", values, **more)


class Organiser:
    def __init__(self, user):
        self.user, self.client = user, Client()
        self.client.force_login(user)

    def visit(self, url):
        return Page(self.client, self.client.get(url, follow=True))


def sides(*names, scores=(), **more):
    values = {f"side{number}-1-name": name for number, name in enumerate(names, start=1)}
    return values | {f"side{number}-score": score for number, score in enumerate(scores, start=1)} | more


def sets(line, names=("side1-", "side2-"), **more):
    """The boxes for a line such as `6-4 3-6`."""
    return {
        f"{name}set{number}": games
        for number, pair in enumerate(line.split(), start=1)
        for name, games in zip(names, pair.split("-"), strict=True)
    } | more
