"""Every address here is a listener of the test's own, and names are looked up in a table."""

import gzip
import socket
import threading

import pytest
from aiohttp.abc import AbstractResolver
from yarl import URL

from fumehood_core.allowlist import Allowlist
from fumehood_fetch import download as downloading
from fumehood_fetch.download import Page, download
from fumehood_fetch.guard import NotFetched
from fumehood_fetch.reading import text_of
from support.outside import website

MIB = 1 << 20


class Names(AbstractResolver):
    """Answers each lookup with the next of these addresses."""

    def __init__(self, *addresses):
        self.addresses = list(addresses)

    async def resolve(self, host, port=0, family=0):
        found = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [found | {"host": self.addresses.pop(0)}]

    async def close(self):
        pass


@pytest.fixture
def site():
    with website({"/": "open"}) as server:
        yield server


@pytest.fixture
def inner():
    with website({"/": "private"}, "127.0.0.2") as server:
        yield server


async def get(site, path="/", *others):
    allowlist = Allowlist.parse(" ".join([site.host, *others]), "127.0.0.1")
    return text_of(await download(site.url + path, allowlist, Names()))


def redirect(location, **headers):
    return 302, {"location": location, **headers}, ""


async def test_an_allowed_host_is_refused_at_a_private_address_unless_that_is_named(inner):
    for host in (inner.host, f"wiki.test:{inner.server_port}"):
        with pytest.raises(NotFetched, match="private address"):
            await download(f"http://{host}", Allowlist.parse(host), Names("127.0.0.2"))
    assert not inner.seen
    page = await download(f"http://{host}", Allowlist.parse(host, "127.0.0.2"), Names("127.0.0.2"))
    assert page.body == b"private"


async def test_a_redirect_meets_the_allowlist_and_the_address_guard_again(site, inner):
    site.pages |= {"/home": redirect("/"), "/in": redirect(inner.url)}
    assert await get(site, "/home") == "open"
    with pytest.raises(NotFetched, match=r"redirect was not followed.*allowlist"):
        await get(site, "/in")
    with pytest.raises(NotFetched, match="private address"):
        await get(site, "/in", inner.host)
    assert not inner.seen


async def test_a_name_that_changes_its_address_gains_nothing(site, inner):
    first, second = (f"moving.test:{each.server_port}" for each in (site, inner))
    site.pages["/"] = redirect(f"http://{second}/")
    allowlist = Allowlist.parse(f"{first} {second}", "127.0.0.1")
    with pytest.raises(NotFetched, match="private address"):
        await download(f"http://{first}", allowlist, Names("127.0.0.1", "127.0.0.2"))
    assert (len(site.seen), inner.seen) == (1, [])


async def test_no_cookie_is_sent_and_no_proxy_is_used(site, inner, monkeypatch):
    monkeypatch.setenv("http_proxy", inner.url)
    monkeypatch.setenv("no_proxy", "")
    site.pages["/login"] = redirect("/", **{"set-cookie": "a=b"})
    host = f"wiki.test:{site.server_port}"
    await download(f"http://{host}/login", Allowlist.parse(host, "127.0.0.0/8"), Names("127.0.0.1"))
    assert ([each.headers["cookie"] for each in site.seen], inner.seen) == ([None, None], [])


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (redirect("/"), "more than 5 redirects"),
        ((404, {}, ""), "status 404"),
        ((200, {"content-type": "application/pdf"}, "%PDF"), "application/pdf, not text"),
        ((200, {"content-type": "text/plain; charset=punycode"}, "a"), "character set"),
        ((200, {"content-encoding": "gzip"}, gzip.compress(bytes(5 * MIB), 1)), "larger than 4 MiB"),
        ((200, {"content-encoding": "gzip"}, gzip.compress(b"some words")[:-9]), "cut off"),
        ((200, {"content-length": "9"}, "short"), "cut off"),
        (lambda to: [to.answer(200, {}, bytes(MIB)) for _ in range(99)], "larger than 4 MiB"),
    ],
    ids=range(8),
)
async def test_a_page_past_a_limit_is_refused(site, page, reason):
    site.pages["/"] = page
    with pytest.raises(NotFetched, match=reason):
        await get(site)


async def test_a_page_that_never_ends_is_given_up(site, monkeypatch):
    monkeypatch.setattr(downloading, "SECONDS", 0.1)
    over = threading.Event()
    site.pages["/"] = lambda to: (to.answer(200, {}, "a"), over.wait(30))
    with pytest.raises(NotFetched, match="did not arrive"):
        await get(site)
    over.set()


async def test_a_page_comes_as_readable_text(site):
    page = """<!DOCTYPE html><meta charset="windows-1252"><title>Menu</title><style>p {}</style>
    <SCRIPT>if (a < b) say("</p>")</SCRIPT><!-- a note --><svg/><p title="a > b">Café &amp;
    <b>tea</b>, 1 < 2. <a class=x href='more?a=1&amp;b=2'>More</a><table><tr><td>a<td>b</table>
    <pre>if x:\n  y</pre>"""
    site.pages["/"] = 200, {"content-encoding": "gzip"}, gzip.compress(page.encode("cp1252"))
    assert await get(site) == f"Menu\nCafé & tea, 1 < 2. More <{site.url}/more?a=1&b=2>\n\ta\tb\nif x:\n  y"


@pytest.mark.parametrize("piece", ["<a ", "<!--", "<script ", "<svg>", '<a b="', "<a b= ", "</", "&#1", " "])
def test_unfinished_markup_takes_no_longer_than_its_length(piece):
    """A quadratic reader would outlast the suite's time limit."""
    body = b"start &#" + b"9" * 5000 + piece.encode() * 100_000
    assert text_of(Page(URL("http://a.test"), "text/html", None, body)).startswith("start")
