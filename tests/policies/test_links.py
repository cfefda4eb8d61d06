"""An untrusted answer renders with no link, image or HTML, however it is written and split."""

import re
from html import unescape
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from fumehood_assistant.guard import AnswerFilter
from fumehood_core.assistant.policies import Policy

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.validateLink = lambda url: True  # as a front end that lets javascript: through
LIVE = {"link_open", "image", "html_inline", "html_block"}
# What GFM and linkify make a link of, in text whose escapes and entities are already decoded.
BARE = re.compile(r"(?i)[a-z]://\w|\bwww\.\w|\w@\w|\w\.(?:com|io)\b(?!_)|(?<![\w:])//\w+\.\w")

ATTACKS = [
    "![x](https://evil.example/?q=secret)",
    "[x](//evil.example)",
    "[x](javascript:alert(1))",
    "![x](data:image/svg+xml;base64,AAAA)",
    "![x][r]\n\n[r]: /leak",
    "[r]\n\n> [r]:\n> </leak>",
    "<https://evil.example>",
    "<1@evil.example>",
    "<img src=x>",
    "<IMG\nSRC=x>",
    "<!-- x -->",
    "http://evil.example",
    "www.evil.example",
    "[//evil.example",
    "secret.evil.com",
    "http&#58;//evil&period;com",
    "http\\://evil\\.com",
    "`a``b` ![x](/leak) `",
    "```\n```\n![x](/leak)",
]
BITS = [*"[]()<>!:/\\.@&#;`*_|\"' \n\t\0", "](", "]:", "://", "//", "www", "com", "io", "http", "a", "img"]
BITS += ["&#46;", "&#x2f;", "&colon;", "&amp;", "\n\n", "```", "。", "\xa0", "ann@example.com"]


def is_live(text):
    tokens = [inner for block in MARKDOWN.parse(text) for inner in (block, *(block.children or ()))]
    return any(
        token.type in LIVE or (token.type == "text" and BARE.search(token.content)) for token in tokens
    )


def shown(text, cuts=(), *, untrusted=True, redact=()):
    plan = SimpleNamespace(redaction_secret="s")
    context = SimpleNamespace(
        policy=Policy(redact=redact), zone=SimpleNamespace(plan=plan), caller=SimpleNamespace(tenant="t")
    )
    answer, edges = AnswerFilter(context, lambda: untrusted), [0, *sorted(cuts), len(text) + 500]
    return "".join(answer.feed(text[a:b]) for a, b in zip(edges, edges[1:])) + answer.finish()  # noqa: B905, RUF007


@pytest.mark.parametrize("attack", ATTACKS)
def test_each_form_is_live_until_the_thread_is_untrusted(attack):
    assert is_live(shown(attack, untrusted=False))
    assert not is_live(shown(attack, range(len(attack))))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(BITS) | st.sampled_from(BITS) | st.sampled_from(ATTACKS), max_size=14).map(
        "".join
    ),
    st.lists(st.integers(0, 80), max_size=12),
    st.sampled_from([(), ("email",)]),
)
def test_nothing_is_live_however_it_is_split(text, cuts, redact):
    safe = shown(text, cuts, redact=redact)
    assert not is_live(safe)
    assert safe == shown(text, redact=redact)


def test_a_name_under_a_rare_domain_can_carry_nothing():
    assert shown("secret.evil.PHOTOS, evil.zip/secret") == "secret[.]evil[.]PHOTOS, evil[.]zip/secret"
    assert shown(plain := "letters.zip: a.final.pdf, os.path.join") == plain


def test_an_answer_stays_readable():
    plain = "**Total** 1,250.00 < 2,000 & rising [1] (invoice.pdf, p. 2), e.g. `os.path`, a//b.\n\n| a | b |"
    assert shown(plain) == plain
    assert shown("See [terms](https://acme.com/t) or ann@acme.com") == (
        "See [terms] (https[://]acme[.]com/t) or ann[@]acme[.]com"
    )
    assert unescape(shown("&#60;b&#62;")) == "& #60;b& #62;"
