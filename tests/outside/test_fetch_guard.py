"""The guard alone. Nothing here opens a socket, so a broken guard sends nothing anywhere."""

import pytest
from yarl import URL

from fumehood_core.allowlist import Allowlist
from fumehood_core.errors import SetupError
from fumehood_fetch.guard import NotFetched, checked_url, may_connect

SITES = Allowlist.parse("Example.com, *.docs.example  https://bücher.example/ intranet:8443 [2001:db8::1]")
NOT_PUBLIC = """
0.0.0.0 10.1.2.3 100.64.0.1 100.127.255.255 127.0.0.1 127.9.9.9 169.254.169.254 172.16.0.1 172.31.255.255
192.0.0.192 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255 168.63.129.16 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1
::ffff:8.8.8.8 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001:0:a00:1:: fc00::1 fd00:ec2::254
fe80::1%eth0 ff02::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not may_connect(address, SITES)


@pytest.mark.parametrize("address", ["1.2.3.4", "100.128.0.1", "172.32.0.1", "223.1.1.1", "2606:4700::1"])
def test_a_public_address_is_allowed(address):
    assert may_connect(address, SITES)


def test_a_named_private_address_is_allowed_but_never_a_clouds_own():
    one, every = Allowlist.parse("", "10.0.0.5"), Allowlist.parse("", "0.0.0.0/0 ::/0")
    assert [may_connect(each, one) for each in ("10.0.0.5", "10.0.0.6")] == [True, False]
    assert may_connect("192.168.1.1", every)
    for address in ("169.254.169.254", "::ffff:169.254.169.254", "fd00:ec2::254", "100.100.100.200"):
        assert not may_connect(address, every)


@pytest.mark.parametrize(
    "url",
    [
        " HTTPS://EXAMPLE.com./a?b#c ",
        "http://example.com:443",
        "https://a.b.docs.example",
        "https://xn--bcher-kva.example",
        "https://intranet:8443/",
        "http://[2001:DB8:0::1]/",
    ],
)
def test_an_allowed_host_passes_however_it_is_typed(url):
    assert not checked_url(url, SITES).fragment


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("https://example.com.evil.example", "allowlist"),
        ("https://notexample.com", "allowlist"),
        ("https://www.example.com", "allowlist"),
        ("https://evildocs.example", "allowlist"),
        ("https://example.com:22", "allowlist"),
        ("https://intranet", "allowlist"),
        ("https://evil.example#@example.com", "allowlist"),
        ("https://example.com@evil.example", "user name"),
        ("https://me:secret@example.com", "user name"),
        ("https://evil.example\\@example.com", "user name|not a URL"),
        ("https://evil.example\0.docs.example", "spelling|not a URL"),
        ("file:///etc/passwd", "http"),
        ("ftp://example.com", "http"),
        ("example.com", "http"),
        ("http://[::1", "not a URL"),
        ("http://example.com:99999", "not a URL"),
        ("https://example.com/" + "a" * 2000, "2000"),
        *((f"http://{host}/", "spelling") for host in ("2130706433", "0x7f.1", "0177.0.0.1", "0x7f000001")),
    ],
)
def test_another_url_is_refused(url, reason):
    with pytest.raises(NotFetched, match=reason):
        checked_url(url, SITES)


def test_a_redirect_is_read_against_its_page():
    page = URL("https://example.com/a/b")
    assert str(checked_url("../c", SITES, page)) == "https://example.com/c"
    with pytest.raises(NotFetched, match="allowlist"):
        checked_url("//evil.example/", SITES, page)


def test_an_empty_allowlist_allows_nothing():
    with pytest.raises(NotFetched, match="has: nothing"):
        checked_url("https://example.com", Allowlist.parse(""))


@pytest.mark.parametrize("typed", ["*", "a*.com", "example.com/docs", "me@example.com", "127.1", "a.com:0"])
def test_what_is_not_a_host_cannot_be_allowed(typed):
    with pytest.raises(SetupError, match="is not a host"):
        Allowlist.parse(typed)
