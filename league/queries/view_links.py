from django.utils.crypto import salted_hmac


def handed_down(view_token: str, successor_id: int) -> str:
    """The view token that a season starts with. While it has this one, its predecessor's link leads on to it."""
    return salted_hmac("league.view_link", f"{view_token} {successor_id}", algorithm="sha256").hexdigest()[:32]
