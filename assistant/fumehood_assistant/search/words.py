"""Spells passages and queries alike for the word index, which splits at anything but a letter or digit."""

import re
import unicodedata

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b]")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_TOKEN = re.compile(r"[^\W_]+(?:[-_./:@][^\W_]+)*")
_JOINT = re.compile(r"[\W_]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_is_code = re.compile(r"[\d_@]").search


def words_of(text: str) -> str:
    """`INV-2024-017` also counts as one word, and `parseHeader` as two. No query syntax survives."""
    words = []
    for token in _tokens(text):
        words.append(token)
        if not token.isalnum():
            words.append(_JOINT.sub("", token))
        if not token.islower() and (split := _HUMP.sub(" ", token)) != token:
            words.append(split)
    return _JOINT.sub(" ", " ".join(words)).casefold()


def identifiers_in(query: str) -> set[str]:
    """The words of a query that only an exact match can satisfy."""
    codes = {
        _JOINT.sub("", token).casefold() for token in _tokens(query) if _is_code(token) or _HUMP.search(token)
    }
    return {code for code in codes if len(code) > 4}


def phrase_of(query: str) -> str:
    """Three words or more may have been copied from a file. This is how they would stand in its words."""
    return f" {words_of(query)} " if len(_tokens(query)) > 2 else ""


def _tokens(text: str) -> list[str]:
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = _UNSPACED.sub(_in_pairs, re.sub("[\u2010-\u2013]", "-", unicodedata.normalize("NFC", bare)))
    return _TOKEN.findall(text)


def _in_pairs(run: re.Match[str]) -> str:
    """These scripts put no space between words, so each character stands alone and with the next."""
    letters = run[0]
    return " ".join(["", *letters, *map(str.__add__, letters, letters[1:]), ""])
