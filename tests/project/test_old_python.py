"""Debian 12, and so the image, has Python 3.11.2, where the tests may not have run."""

import re

from support.manual import CHECKOUT

# Before 3.11.5, a possessive group keeps what its last, failed try consumed: `\d(?:,\d)*+` matches "1,".
# A last branch that always fails, `|(?!)`, puts it back.
UNGUARDED = re.compile(r"(?<!\|\(\?!\))(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_every_possessive_group_ends_in_a_failing_branch():
    assert UNGUARDED.search(r"\d(?:,\d)*+") and not UNGUARDED.search(r"\d(?:,\d|(?!))*+")
    sources = CHECKOUT.glob("[!.]*/fumehood*/**/*.py")
    assert [path for path in sources if UNGUARDED.search(path.read_text())] == []
