"""Shorthand for calling the API."""

from django.test import Client

from league.core.services.api_tokens import create_token


class Api:
    """Each call checks the status that it `expects`, and returns the JSON."""

    def __init__(self, user=None):
        self.user = user
        headers = {"Authorization": f"Bearer {create_token(user, 'Tests', None)}"} if user else {}
        self.client = Client(enforce_csrf_checks=True, headers=headers)

    def get(self, path, expects=200, **query):
        return self._answer(self.client.get(f"/api/v1{path}", query), expects)

    def post(self, path, body="", expects=200, method="post", key=None, **query):
        headers = {"Idempotency-Key": key} if key else {}
        send = getattr(self.client, method)
        return self._answer(
            send(f"/api/v1{path}", body, "application/json", headers=headers, query_params=query), expects
        )

    def report(self, body, expects=201, slug="ladder", **options):
        return self.post(f"/competitions/{slug}/matches", body, expects, **options)

    def _answer(self, response, expects):
        assert response.status_code == expects, response.content
        return response.json() if response.content else None


def duel(winner="Ada", loser="Bob", scores=(10, 7), **more):
    return {"sides": [{"players": [winner], "score": scores[0]}, {"players": [loser], "score": scores[1]}], **more}
