"""The words in which a policy or a reader asks for redaction and for flags."""

from typing import Literal

PersonalData = Literal["email", "phone", "card", "account"]
