import pytest

from support_bot.lib.client_address import client_address


@pytest.mark.parametrize(
    ("hops", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.9, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.9, 192.0.2.1:5000, 192.0.2.2", "192.0.2.1"),
        (2, "192.0.2.1", "127.0.0.1"),
        (1, "unknown", "127.0.0.1"),
        (1, "[2001:db8:1:2:3::4]:5000", "2001:db8:1:2::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, hops, forwarded, address):
    settings.SUPPORT_PROXY_HOPS = hops
    assert client_address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == address
