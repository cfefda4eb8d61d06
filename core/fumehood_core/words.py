"""Regroups the pieces of a stream."""

import re

WORD_END = re.compile(r"[ \t\r\n\u3001\u3002\uff0c]")


class Words:
    """Gives text back in whole words."""

    def __init__(self) -> None:
        self._held: list[str] = []

    def feed(self, piece: str) -> str:
        if not (last := WORD_END.search(piece[::-1])):
            self._held.append(piece)
            return ""
        cut = len(piece) - last.start()
        whole, self._held = "".join(self._held) + piece[:cut], [piece[cut:]]
        return whole

    def finish(self) -> str:
        rest, self._held = "".join(self._held), []
        return rest
