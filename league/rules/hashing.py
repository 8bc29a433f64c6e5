from hashlib import sha256


def hashed(text: str) -> str:
    """For keys, fingerprints and long random tokens. It is quick and unsalted, so it hides nothing guessable."""
    return sha256(text.encode(errors="replace")).hexdigest()
