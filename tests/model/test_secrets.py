import pytest
from hypothesis import given, strategies as st

from vfox_sdk import Command, Request, VfoxSdkError

SECRET = "Zq7Xk2Lm9Pw4"


@pytest.mark.parametrize(
    "message",
    [
        "GET https://%s@a.test/",
        "GET https://a.test/?private_token=%s: 404",
        "GET https://a.test/#access_token=%s",
        "curl -H 'Authorization: token %s' https://a.test/",
        "curl -H 'PRIVATE-TOKEN: %s' https://a.test/",
        "curl -H 'Cookie: %s' https://a.test/",
        "curl -u bob:%s https://a.test/",
        "tool login --password %s",
        "GITHUB_TOKEN=%s make",
        'the server said {"refresh_token":"%s"}',
    ],
)
def test_a_message_shows_all_but_the_credential(message):
    assert str(VfoxSdkError(message % SECRET)) == message % "REDACTED"
    assert SECRET not in repr(Command(message % SECRET))


@pytest.mark.parametrize("token", ["ghp_SECRET", "glpat-SECRET", "sk-" + "a1" * 24, "ya29." + "A1" * 30])
@pytest.mark.parametrize("before", ["/", "/dl-", "/a%2F"])
def test_a_token_with_a_well_known_start(token, before):
    assert str(VfoxSdkError(f"https://a.test{before}{token}/list")) == f"https://a.test{before}REDACTED/list"


def test_a_url_within_a_parameter():
    outer = "https://a.test/?from=https%3A%2F%2F{}mirror.test%2Ftool.zip"
    assert str(VfoxSdkError(outer.format("bob%3Ahunter22%40"))) == "https://a.test/?from=REDACTED"
    assert str(VfoxSdkError(outer.format(""))) == outer.format("")


@pytest.mark.parametrize("password", ["a'b", "a/b", "/ab", "a#b", "a?b", "a@b", "a@b/c", "12/ab", "a:b"])
@pytest.mark.parametrize("host", ["mirror.test", "127.0.0.1:8080"])
def test_a_password_that_is_not_escaped(password, host):
    url = f"https://bob:{password}@{host}/@scope/tool@1.0"
    assert str(VfoxSdkError(f"cannot get '{url}'")) == f"cannot get 'https://REDACTED@{host}/@scope/tool@1.0'"
    assert "bob" not in repr(Request("GET", url))


@pytest.mark.parametrize(
    "message",
    [
        "https://a.test:8443/@scope/tool and https://a.test/tool@1.2.3",
        "git clone ssh://git@a.test/tool.git",
        "https://a.test/?key=release-2.0.0&pageToken=second&author=bob",
        "no token: please set GITHUB_TOKEN",
        "main.lua:3: unexpected token: 'until'",
    ],
)
def test_a_message_with_no_credential_stays(message):
    assert str(VfoxSdkError(message)) == message


PIECES = ["https://", "bob", ":", "@", "/", "a.test", "?", "&", "token", "key", "=", SECRET, '"', " ", "#", "8080"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_a_login_is_masked_whatever_text_is_around_it(around):
    assert "hunter22" not in str(VfoxSdkError(f"{around} https://bob:hunter22@a.test/{around}"))
