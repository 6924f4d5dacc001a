import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core.secrets.masking import mask, mask_value

RANDOM = "q7Zk3Vb9Xw2Lm5Tn8Rc4Yd6Hf1Js0PgUa"
PEM_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))

# What stands between « and » must be hidden, and nothing else.
SECRETS = [
    *(f"use {prefix}«{RANDOM}» here" for prefix in "sk- ghp_ github_pat_ glpat- xoxb- AIza hf_ npm_ sk_live_".split()),
    f"line\\nsk-«ant-api03-{RANDOM}»",
    "id AKIA«ABCDEFGH12345678».",
    f"got eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}».",
    f"https://hooks.slack.com/services/«T000/B000/{RANDOM}»",
    'curl -H "Authorization: Bearer «abc.def»" https://example.com',
    "Authorization: Basic «dXNlcjpwYXNz»",
    '{"Authorization": "Bearer «abc123»"}',
    f"send Bearer «{RANDOM}» along",
    "X-Api-Key: «a1b2c3d4»",
    "Cookie: «sid=abc; theme=dark»\nHost: example.com",
    "postgres://app:«p@ss»@db.example.com:5432/main",
    "redis://:«hunter2»@localhost",
    "https://example.com/?access_token=«abcdef»&page=2",
    f"https://example.com/?page=2&sig=«{RANDOM}»",
    "export DB_PASSWORD=«swordfish» && make",
    "PGPASSWORD='«two words»' psql",
    "AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+bPx»",
    "STRIPE_KEY=«abcdef»\\nPORT=80",
    "SECRET_KEY_BASE=«abcdef»",
    "Server=db;Uid=sa;Pwd=«hunter2»;",
    '{"clientSecret": "«a\\"b»", "id": "7"}',
    '"{\\"password\\": \\"«hunter two»\\"}"',
    '{"password": "«torn»',
    "config['api_key'] = '«abc»'",
    "password: «swordfish»\nuser: bob",
    "**Password:** «hunter2»",
    "<password>«hunter2»</password>",
    "login --password «swordfish» --verbose",
    "login --token=«abc»",
    "mysql -u root -p«hunter2» shop",
    "curl -s -u bob:«hunter2» https://example.com",
    "curl https://example.com \\\n  --user 'bob:«two words»'",
    "sshpass -p '«hunter2»' ssh host",
    "docker login -u bob -p «hunter2»",
    "CREATE USER bob IDENTIFIED BY '«hunter2»';",
    "my password is «hunter2», so log in",
    "My password is «swordfish».",
    "The password for the admin account is «Tr0ub4dor&3».",
    'Log in with the password "«x»" first',
    "Set the password to «hunter2» and restart",
    "user bob, password «hunter2»",
    "İİ password=«hunter2» İ",
    f"{BEGIN}\n«{PEM_LINE}»\n«abc=»\n{END}\nnext",
    f'"{BEGIN}\\n«{PEM_LINE}»\\n«abc=»\\n{END}\\n"',
    f"{BEGIN}\r\n«{PEM_LINE}»\r\n«MIIE»",
    f"{BEGIN}\n«{PEM_LINE}»\nThe rest was cut.",
    f"the tail:\n«{PEM_LINE}»\n«abc=»\n{END}",
]
ORDINARY = [
    "Reset the password for Bob and tell him.",
    "The token is invalid, and the password is incorrect.",
    "The password was changed. The password is stored in the vault.",
    "Send the password to bob@example.com.",
    "Add a password field, a token bucket and basic authentication.",
    "The bearer of bad news uses Bearer authentication.",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "id 123e4567-e89b-12d3-a456-426614174000",
    'export API_KEY=$OPENAI_API_KEY TOKEN="${TOKEN}" PASSWORD=$(cat file)',
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.com:8080/a@b',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "api_key=<your key>",
    'max_tokens=4096, "input_tokens": 12, token_count: 7, "key": "Enter", next_page_token=abc123',
    "def login(password: str, token: str | None = None):",
    'token = get_token(); api_key = os.environ["KEY"]; connect(password=self.password)',
    "if password == other1:",
    "print('password:', config.get('db'))",
    "PWD=/home/bob PRIMARY_KEY=id",
    "PASS: test_login2\npass: 12\n3 passed: 100%",
    "mkdir -p build && mysql -u root -p shop && mysql -P3306 -h db",
    "docker run --name mysql -p3306:3306 mysql",
    "docker login --password-stdin registry",
    "task-1234567890abcdefghij and sk-learn-is-a-library-name",
    "Author: bob2024, keyboard=qwerty",
    f'if line == "{BEGIN}": return',
]


@pytest.mark.parametrize("marked", SECRETS)
def test_hides_the_secret_and_nothing_else(marked):
    pieces = marked.replace("»", "«").split("«")
    expected = "".join("*" * len(piece) if index % 2 else piece for index, piece in enumerate(pieces))
    assert mask("".join(pieces)) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_leaves_ordinary_text_alone(text):
    assert mask(text) == text


FRAGMENTS = [
    *"password token API_KEY --password sk- eyJ :// @ = : \" ' \\ \\n * $ hunter2 mysql -p curl -u & . İ".split(),
    *(" ", " is ", "\n", "Bearer ", RANDOM, PEM_LINE, BEGIN, END),
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=30).map("".join))
def test_masking_keeps_offsets_and_is_idempotent(text):
    masked = mask(text)
    assert all(new == old or (new == "*" and old not in "\r\n") for old, new in zip(text, masked, strict=True))
    assert mask(masked) == masked


def test_values_are_hidden_by_the_name_they_stand_under():
    value = {
        "headers": {"Authorization": "abc", "Cookie": "a=b"},
        "users": [{"password": 1234, "apiKey": "plain", "note": "PASSWORD=x"}],
        "env": [{"name": "DB_PASSWORD", "value": "abc"}, {"name": "PORT", "value": "80"}],
        "argv": ["login", "--password", "abc", "host"],
    }
    before = json.dumps(value)
    assert mask_value(value) == {
        "headers": {"Authorization": "***", "Cookie": "***"},
        "users": [{"password": "****", "apiKey": "*****", "note": "PASSWORD=*"}],
        "env": [{"name": "DB_PASSWORD", "value": "***"}, {"name": "PORT", "value": "80"}],
        "argv": ["login", "--password", "***", "host"],
    }
    assert json.dumps(value) == before


def test_other_values_are_kept():
    value = {"max_tokens": 100, "tokens": "many", "key": "Enter", "token": "$TOKEN", "password": None, 1: [True, 2.5]}
    assert mask_value(value) == value


def test_a_key_used_as_a_name_is_hidden():
    assert mask_value({f"sk-{RANDOM}": "bob"}) == {"sk-" + "*" * len(RANDOM): "bob"}


def test_deep_and_circular_values_are_masked():
    deep = inner = {"password": "abc"}
    inner["again"] = inner
    for _ in range(5000):
        deep = [deep]
    masked = mask_value(deep)
    for _ in range(5000):
        (masked,) = masked
    assert masked["again"]["password"] == "***"
