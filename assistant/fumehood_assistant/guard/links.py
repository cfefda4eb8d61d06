"""Rewrites text so that no Markdown renderer makes a link, an image or HTML of it.

No rule looks beyond one word. Code blocks get no exception: renderers disagree on where they end.
"""

import re
from functools import cache
from pathlib import Path

# Endings that make a bare name a link. Any two letters may be a country, but these few are none.
_DOMAINS = (
    r"(?!js|ts|rb|go|gz|xz|cs|db)[a-z]{2}|xn\\?-\\?-[a-z0-9-]*|рф|com|net|org|edu|gov|mil|int|biz|info|pro|web|xxx"
    r"|aero|asia|coop|museum|name|shop|app|dev|xyz|top|site|online|club|cloud|tech|store|live|click"
)
# Some renderers look for addresses after they have removed the backslashes.
_RULES = [
    (r"&(?=#|[a-z][a-z0-9]{1,31};)", "& "),
    (r"<(?=[a-z/!?])", "< "),
    (r":\\?/\\?/(?!\])", "[://]"),
    (r"(?<![a-z0-9:])/\\?/(?!\])(?=localhost|[^\s./]{1,255}\.\S)", "[//]"),
    (r"(?<=[^\s\[])@(?=\S)", "[@]"),
    (r"(?<=www)\\?\.", "[.]"),
    (rf"""(?<=[^\s.(\["'*/])\.(?=(?:{_DOMAINS})(?![a-z0-9]))""", "[.]"),
    (r"\](?=[(:])", "] "),  # last, as the others add brackets
]
_COMPILED = [(re.compile(pattern, re.IGNORECASE), harmless) for pattern, harmless in _RULES]
_NAME = re.compile(r"(?<![\w-])[\w-]++(?=\\?\.)(?:\\?\.[\w-]++|(?!))++(?=(?P<path>\\?[/?#:]\S)?)")


def defuse(text: str) -> str:
    for pattern, harmless in _COMPILED:
        text = pattern.sub(harmless, text)
    return _NAME.sub(_unless_it_carries_data, text)


def _unless_it_carries_data(name: re.Match[str]) -> str:
    """Rare domains are common words: `letters.zip` stays, but not with a subdomain or a path."""
    labels = name[0].split(".")
    endings = re.findall(r"\.([a-z]+)", "." + ".".join(labels[1 if name["path"] else 2 :]).lower())
    return "[.]".join(labels) if endings and _every_domain().intersection(endings) else name[0]


@cache
def _every_domain() -> frozenset[str]:
    """IANA's top-level domains of three letters or more."""
    return frozenset(Path(__file__).with_name("domains.txt").read_text().split())
