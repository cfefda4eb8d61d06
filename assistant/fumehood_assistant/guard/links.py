"""Rewrites text so that no Markdown renderer makes a link, an image or HTML of it.

No rule looks beyond one word. Code blocks get no exception: renderers disagree on where they end.
"""

import re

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


def defuse(text: str) -> str:
    for pattern, harmless in _COMPILED:
        text = pattern.sub(harmless, text)
    return text
