import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentscore_core.secrets.masker import Masker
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
    *(f"use {prefix}«{RANDOM}» here" for prefix in "sbp_ ntn_ sk_ tskey- nvapi- ATATT3 dp.st. sb_secret_".split()),
    # In a URL
    f"git push https://«{RANDOM}»@git.example.com/a/b.git",
    f"git clone https://«{RANDOM}»:«x-oauth-basic»@git.example.com/a/b.git",
    "psql postgresql://app:«ab/cd#9?x»@db.example.com/x",
    "app:«hunter2»@tcp(db:3306)/shop",
    f"https://fn.example.com/api/run?code=«{RANDOM}»",
    # Piped to a login
    "echo «hunter2» | docker login -u bob --password-stdin",
    'echo "«two words»" | sudo -S rm -rf /srv/x',
    "printf '%s\\n' '«hunter2»' | helm registry login r.example.com --password-stdin",
    f"echo -n «{RANDOM}» | gh auth login --with-token",
    "echo 'bob:«hunter2»' | sudo chpasswd",
    "echo «hunter2» | npx wrangler secret put STRIPE",
    'docker login -u bob --password-stdin <<< "«hunter2»"',
    'ssh host "echo \\"«hunter2»\\" | sudo -S reboot"',
    # Put in a store
    'gh secret set DEPLOY --body "«hunter2»"',
    "gh secret set DEPLOY -R a/b \\\n  -b «hunter2»",
    "aws secretsmanager create-secret --name db --secret-string «hunter2»",
    "aws ssm put-parameter --name /app/db --type SecureString --value «hunter2»",
    "az keyvault secret set --vault-name v --name db --value '«hunter2»'",
    "kubectl create secret generic db --from-literal=user=bob --from-literal=login=«hunter2x9»",
    "fly secrets set STRIPE=«abcdef»",
    "dotnet user-secrets set Stripe «hunter2»",
    f"aws configure set aws_secret_access_key «{RANDOM}»",
    f"npm config set //registry.example.com/:_authToken «{RANDOM}»",
    # What a program takes for a password
    "mongosh -u bob -p «hunter2» --eval 'db.x.drop()'",
    "sqlcmd -S db -U sa -P '«hunter2»'",
    "ldapsearch -x -D cn=bob -w «hunter2»",
    "openssl pkcs12 -in a.p12 -passin pass:«hunter2»",
    "zip -P «hunter2» out.zip a.txt",
    "7z x -p«hunter2» a.7z",
    "htpasswd -bc .htpasswd bob «hunter2»",
    "keytool -list -storepass «changeit»",
    "ssh-keygen -t ed25519 -N '«two words»'",
    "oc login -u bob -p «hunter2»",
    "http -a bob:«hunter2» example.com",
    "requests.get(url, auth=('bob', '«hunter2»'))",
    "db.example.com:5432:shop:bob:«hunter2»\n",
    "machine example.com login bob password «hunter2»",
    'server.login("bob@example.com", "«hunter2»")',
    'DriverManager.getConnection(url, "bob", "«hunter2»");',
    "jwt.sign({ id: user.id }, '«two words»')",
    'ConvertTo-SecureString "«hunter2»" -AsPlainText',
    # Pairs of a name and a value
    "env:\n- name: DB_PASSWORD\n  value: «hunter2»\n- name: PORT\n  value: 80",
    '"- name: DB_PASSWORD\\n  value: «hunter2»\\n"',
    "    11\t- name: DB_PASSWORD\n    12\t  value: «hunter2»\n",
    "+- name: DB_PASSWORD\n+  value: «hunter2»\n",
    "k8s/app.yaml:11:- name: DB_PASSWORD\nk8s/app.yaml-12-  value: «hunter2»",
    '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "«hunter2»"}',
    f'process.env.API_KEY || "«{RANDOM}»"',
    f"AWS_SECRET_ACCESS_KEY=«/{RANDOM}»",
    "Log in as admin / «hunter2».",
    '{"name": "API_TOKEN", "value": "«abc»"}',
    "ParameterKey=DBPassword,ParameterValue=«hunter2»",
    '<add key="ApiKey" value="«abc»" />',
    "<name>db.password</name>\n<value>«hunter2»</value>",
    'variable "db_password" {\n  default = "«hunter2»"\n}',
    "define('DB_PASSWORD', '«hunter2x9»');",
    f'os.environ.setdefault("API_KEY", "«{RANDOM}»")',
    'api_key: str = "«abc»"',
    f"| `API_KEY` | `«{RANDOM}»` |",
    f"API_KEY      «{RANDOM}»\nPORT         80",
    f"Here is the token:\n\n«{RANDOM}»\n",
    f'const HMAC_SECRET: &str = "«{RANDOM}»";',
    "password: «blueHeron»\npool: 5",
    'psk="«hunter2»" become_pass=«hunter2x9»',
    f"$ echo $API_TOKEN\n«{RANDOM}»\n",
    # In a sentence
    f"Made an API key for ci. Copy it now:\n  «{RANDOM}»\n",
    "Which password did you try?\nCustomer: «Hunter2x9»",
    "the sudo pw is «hunter2x9»",
    "Mein Passwort ist «Hunter2x9» und",
    f"Use API key «{RANDOM}» to deploy.",
    f"My secret key is «{RANDOM}».",
    f"The key is «{RANDOM}».",
    f"Here is the access token for the staging API: «{RANDOM}»",
    f"Push with my PAT «{RANDOM}».",
    "Use «hunter2x9» as the password.",
    f"Send «{RANDOM}» as the API key.",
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
    "PASS: test_login2\nrefs/heads/fix-token\n22f35dac11ec5ef02986d4fdce2e60418a536347\npass: 12\n3 passed: 100%",
    "mkdir -p build && mysql -u root -p shop && mysql -P3306 -h db",
    "docker run --name mysql -p3306:3306 mysql",
    "docker login --password-stdin registry",
    "task-1234567890abcdefghij and sk-learn-is-a-library-name",
    "Author: bob2024, keyboard=qwerty",
    f'if line == "{BEGIN}": return',
    'api_key = "OPENAI_API_KEY"; token: GITHUB_TOKEN; {"secret": "S3_ACCESS_KEY"}; --password DB_PASS',
    "Read the API key from OPENAI_API_KEY, and the token is GH_TOKEN.",
    "privateKey: Uint8Array, auth: Web3Auth; secret = vec![0u8; 32]; token = auth::get(&id); token: !!state.token",
    'headers = {"Authorization": `Bearer ${token}`}',
    "git clone ssh://git@example.com:22/a/b.git https://example.com:${PORT}/@scope/name",
    "https://example.com/a:b/c?to=bob@example.com and https://firstname.lastname@example.com",
    'echo "$TOKEN" | docker login --password-stdin && echo done | tee log',
    'gh secret set DEPLOY < key.txt && gh secret set B --body "$B"',
    "docker run --name mongo -p 27017:27017 mongo && unzip -p a.zip README.md && ssh-keygen -N ''",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
    '["token", "refresh_token"], ("password", "username"), get("API_KEY", "")',
    "| API_KEY | Required for uploads |\ntoken     string\npassword:\n  minLength: 8",
    "SSH key: `~/.ssh/deploy`, | 1Password | `1password` |, DEBUG=pw:api, --- PASS: TestToken (0.00s)",
    'postgres://USER:PASSWORD@HOST/DB {credentials: "same-origin"} "jsonwebtoken": "^9.0.2" first_pass=results',
    "Fix the token refresh: 3f786850e387550fdab836ed7e6dc881de23001b\npassword: hashedPassword\n",
    "password: SecretStr\nUnexpected token: 'return'. The token is base64-encoded. TOKEN=/var/run/token2",
    "Logged in:\n  - Token scopes: repo\n  - token refresh",
    "The key is missing. Press the key F12. Use the cache key 3f786850e387550fdab836ed as before.",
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
        "pairs": [["X-Api-Key", RANDOM], ["token", "name"], {"Key": "DB_PASSWORD", "Value": "abc"}],
    }
    before = json.dumps(value)
    assert mask_value(value) == {
        "headers": {"Authorization": "***", "Cookie": "***"},
        "users": [{"password": "****", "apiKey": "*****", "note": "PASSWORD=*"}],
        "env": [{"name": "DB_PASSWORD", "value": "***"}, {"name": "PORT", "value": "80"}],
        "argv": ["login", "--password", "***", "host"],
        "pairs": [["X-Api-Key", "*" * len(RANDOM)], ["token", "name"], {"Key": "DB_PASSWORD", "Value": "***"}],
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


@given(
    st.from_regex(r"[A-Z][a-z]{2}[0-9]{2}[A-Za-z0-9@#%+/_-]{3,30}[a-z]", fullmatch=True),
    st.lists(
        st.sampled_from(["SECRET", "UPPER", " ", "\n", "=", '"', "word", "\\n", "/", "\x1b[0m", "İ"]), max_size=12
    ),
)
def test_a_secret_that_is_known_is_hidden_in_any_surroundings(secret, parts):
    text = "".join({"SECRET": secret, "UPPER": secret.upper()}.get(part, part) for part in parts)
    masked = Masker({"password": secret}).text(text)
    assert len(masked) == len(text)
    assert secret.lower() not in masked.lower()
