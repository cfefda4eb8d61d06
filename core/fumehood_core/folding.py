"""Reduces text to its words as they look, so that case, accents and disguise make no difference."""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans(
    "авекмнорстухѕіјԁԛԝһӏαβεζηικμνορτυχıɑɡøłđħᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "abekmhopctyxsijdqwhlabezhikmvoptyxiagoldhabcdefghijklmnoprstuvwyz",
)
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces: each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if 0xE0020 <= code < 0xE007F:  # invisible copies of ASCII, which models read
            return chr(code - 0xE0000).lower()
        parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", chr(code)).casefold())
        folded = "".join(part for part in parts if unicodedata.category(part)[0] != "M")
        return self.setdefault(code, re.sub("[\u115f\u1160]", " ", folded).translate(_LOOK_ALIKES))


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_Folds())


def folded_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))
