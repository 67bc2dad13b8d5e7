"""The URLs that a trial has seen, which `goto` may open."""

from collections import deque

_MAX_TEXTS, _MAX_UNSHARED = 10_000, 5000


class SeenUrls:
    """Keeps the first URLs whole, and only a hash of the later ones, of which a wiki has no end."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}  # by URL: the text of the first link to it
        self._hashes: set[int] = set()
        self._unshared: deque[str] = deque(maxlen=_MAX_UNSHARED)

    def __contains__(self, url: str) -> bool:
        return url in self.texts or hash(url) in self._hashes

    def add(self, url: str, text: str = "", *, is_shared: bool = False) -> None:
        """`is_shared` says that the trial's other agents know the URL."""
        if url in self.texts:
            self.texts[url] = self.texts[url] or text
        elif hash(url) not in self._hashes:
            self._unshared += [url] * (not is_shared)
            if len(self.texts) < _MAX_TEXTS:
                self.texts[url] = text
            else:
                self._hashes.add(hash(url))

    def take_unshared(self) -> list[str]:
        return [self._unshared.pop() for _ in range(len(self._unshared))]
