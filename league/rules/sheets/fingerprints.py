"""Know a row again when its sheet comes back, grown or saved another way."""

from hashlib import blake2b


class Fingerprints:
    """Fingerprints are stored with matches. If what goes into one changes, old rows will be imported a second time."""

    def __init__(self) -> None:
        self._occurrences: dict[int, int] = {}
        self.repeats = 0

    def take(self, content: str) -> int:
        first = _digest(content)
        occurrence = self._occurrences[first] = self._occurrences.get(first, 0) + 1
        if occurrence == 1:
            return first
        self.repeats += 1
        return _digest(f"{content}\n{occurrence}")


def _digest(content: str) -> int:
    return int.from_bytes(blake2b(content.encode(), digest_size=8).digest(), signed=True)
