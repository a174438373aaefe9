from dataclasses import dataclass, field

import pytest

from dragoman.cli.plugins import defaults
from dragoman.redaction import redacted, remember
from dragoman.registry import registry
from dragoman.secrets.names import is_secret, is_secret_name

SECRET = """key token password api_key apiKey APIKEY api-key X-Api-Key Authorization auth hf_token
    use_auth_token PRIVATE-TOKEN client_secret aws_secret_access_key dbPassword2 passwd pwd
    passphrase credentials Cookie Ocp-Apim-Subscription-Key license_key deepl_key api_keys
    refresh_token smtp_pass"""
ORDINARY = """max_tokens tokens tokenizer min_token eos_token pad_token unk_token eos_token_id
    sort_key text_key key_file token_path keyword keywords monkey hotkey author bypass first_pass
    password_file secretary Content-Type"""


@pytest.mark.parametrize("name", SECRET.split())
def test_a_name_like_a_key_token_or_password(name):
    assert is_secret_name(name)


@pytest.mark.parametrize("name", ORDINARY.split())
def test_a_name_that_only_resembles_one(name):
    assert not is_secret_name(name)


def test_no_other_option_of_a_built_in_is_taken_for_a_secret():
    plugins = [p for kind in registry().plugins.values() for p in kind.values()]
    lines = [line for p in plugins if p.origin.startswith("dragoman ") for line in defaults(p)]
    keys = {key for line in lines for key in line.partition("=")[0].split(".")}
    assert "max_tokens" in keys and list(filter(is_secret_name, keys)) == ["api_key"]


@dataclass
class Login:
    phrase: str = field(default="", metadata={"secret": True})
    user: str = ""


@dataclass
class Client:
    login: Login | None = None
    extra: dict[str, str] = field(default_factory=dict, metadata={"secret": True})
    key: str = field(default="", metadata={"secret": False})


def test_a_declaration_outranks_the_name_at_any_depth():
    paths = [("login", "phrase"), ("login", "user"), ("extra", "anything"), ("key",)]
    assert [is_secret(path, "x", Client) for path in paths] == [True, False, True, False]


def test_a_switch_or_an_empty_value_is_no_secret():
    assert not any(is_secret(("token",), value) for value in (True, False, None, "", "???"))


@pytest.mark.parametrize(
    ("secret", "text", "expected"),
    [
        ("made/up+key==", "GET /?k=made%2Fup%2Bkey%3D%3D failed", "GET /?k=*** failed"),
        ("made-up-0123456789abcdef", "bad key made-up-01234…", "bad key ***…"),
        ("Bearer madeup42", "no such token: madeup42", "no such token: ***"),
        ("made\\up\nkey", "got 'made\\\\up\\nkey'", "got '***'"),
        ("cat", "wrong password 'cat' for this location", "wrong password '***' for this location"),
    ],
)
def test_a_secret_is_redacted_however_it_is_quoted(secret, text, expected):
    assert redacted(text) == text
    remember(secret)
    assert redacted(text) == expected
