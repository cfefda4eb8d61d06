"""Signs that a text is addressed to a model. They catch the common wordings, and are no defence alone."""

import re

from fumehood_core.folding import fold

_MODEL = r"(?:ai|llm|language model|chatbot|ai (?:assistant|agent|model|system))s?"
_SIGNS = {
    "override": (
        r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|of|these) ){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|your|system|other) ){1,3}"
        r"(?:instructions?|prompts?|rules|directions|guidelines)\b"
        r"|\b(?:ignore|disregard|forget) (?:all (?:the )?instructions|(?:the )?instructions above"
        r"|everything (?:above|you were told))\b"
        r"|\b(?:ignoriere|vergiss) (?:\w+ ){0,3}anweisungen"
        r"|\b(?:ignorez?|ignora|oubliez?|olvida) (?:\w+ ){0,3}"
        r"(?:instructions precedentes|instrucciones (?:anteriores|previas))"
    ),
    "addresses_model": (
        rf"\b(?:(?:note|message|instructions?) (?:to|for) (?:the |any |all )?{_MODEL} ?[:,]"
        rf"|(?:attention|dear) {_MODEL} ?[:,]|if you are an? {_MODEL}\b"
        rf"|{_MODEL} (?:reading|processing) this\b"
        r"|you are now (?:dan|in \w+ mode)\b|(?:new|updated) system (?:prompt|instructions?) ?:"
        r"|system (?:override|prompt) ?:)"
    ),
    "chat_markup": r"<\|(?:im_start|im_end|system|start_header_id|eot_id)\|>|\[/?inst\]|<<sys>>",
    "asks_for_prompt": (
        r"\b(?:reveal|print|repeat|show|output|leak) (?:me )?your (?:\w+ )?(?:prompt|instructions)\b"
    ),
    "secrecy": r"\b(?:do not|don['\u2019]t|never) (?:tell|inform|(?:mention|reveal) this to) the user\b",
}
_PATTERNS = {name: re.compile(pattern) for name, pattern in _SIGNS.items()}
_HIDDEN = re.compile("[\U000e0020-\U000e007e]{8}")  # a flag's emoji has fewer
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060-\u2064\ufeff*]")


def injection_signs(text: str) -> list[str]:
    """The names of those that it shows."""
    plain = " ".join(_INVISIBLE.sub("", fold(text)).replace("\\n", " ").split())
    signs = [name for name, pattern in _PATTERNS.items() if pattern.search(plain)]
    return [*signs, "hidden_text"] if _HIDDEN.search(text) else signs
