"""Secrets are hidden, and nothing else is. Those here are made up, and put together so no scanner trips."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farhand.gate.assessment import assess
from farhand.gate.redaction import HIDDEN, redact, redact_command

SECRET = "Zq7" * 12
KEY_LINE = "b3Bl" * 17


@pytest.mark.parametrize(
    "template",
    [
        "ghp_{}",
        "glpat-{}",
        "xoxb-{}",
        "sk-{}",
        "eyJ{0}.{0}.{0}",
        "postgres://app:{}@db.example.com/app",
        "curl -H 'Authorization: Bearer {}' example.com",
        "curl -u deploy:{} example.com",
        "DB_PASSWORD={} ./migrate",
        "export AWS_SECRET_ACCESS_KEY='{}'",
        'echo \'{{"api_key": "{}"}}\'',
        "mysql -u root -p{} app",
        "tool --token {}",
    ],
)
@pytest.mark.parametrize("hide", [redact, redact_command])
def test_a_known_format_is_hidden(hide, template):
    hidden = hide(template.format(SECRET))

    assert HIDDEN in hidden
    assert "Zq7" not in hidden


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\\n"])
def test_a_private_key_is_hidden_even_if_its_start_was_cut_off(ending):
    label = "OPENSSH PRIVATE KEY-----"
    key = ending.join([f"-----BEGIN {label}", KEY_LINE, KEY_LINE, "b3Bl==", f"-----END {label}"])

    assert "b3Bl" not in redact(key)
    assert "b3Bl" not in redact_command(key)
    assert "b3Bl" not in redact(key[50:])


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "PasswordAuthentication no",
        "password: true",
        "token = read_token(path)",
        "PASSWORD=$DB_PASSWORD",
        "cat /etc/passwd",
        "ssh://deploy@example.com:22/srv",
        "pip install scikit-learn task-runner-for-long-builds",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
    assert redact_command(text) == text


@pytest.mark.parametrize("template", ["\tpassword = {}", "    password = {}", '"token": "{}"'])
def test_a_plain_word_is_hidden_where_a_setting_could_stand(template):
    assert redact(template.format("swordfish")) == template.format(HIDDEN)


SETTINGS = r"""
STRIPE_KEY=§
DB_PW=§
GH_PAT=§
export PGPASSWORD='§'
declare -x SMTP_PASS="§"
DB_PASSWORD_PROD=§
SECRET_KEY_BASE=§
app/.env:3:MAILGUN_KEY=§
     3→DB_PASSWORD=§
+API_TOKEN=§
PATH=/bin∅DB_PASSWORD=§∅HOME=/root
["A=1", "DB_PASSWORD=§", "B=2"]
ENV DB_PASSWORD §
fastcgi_param DB_PASSWORD §;
requirepass §
masterauth "§"
redis/main:12:requirepass §
     7→password       §
machine example.com login ann password §
rootpw §
requirepass § # rotated
redis/main-12-requirepass §
app.conf-3-STRIPE_KEY=§
user default on >§ ~* +@all
_auth=§
PASS=§
    auth_pass §
    client-key-data: §
  password: § # rotated
  - POSTGRES_PASSWORD=§
adminPassword: "§"
password = §
aws_secret_access_key = §
spring.datasource.password=§
PrivateKey = §
psk="§"
Server=db;User Id=sa;Password=§;Encrypt=true
//nas/share /mnt cifs user=ann,password=§,uid=1000 0 0
GET /login?user=ann&password=§&next=home HTTP/1.1
level=info password=§ user=ann
{"user": "ann", "password": "§", "port": 5432}
{"msg": "{\"client_secret\":\"§\"}"}
'password' => '§',
define('DB_PASSWORD', '§');
os.environ["API_TOKEN"] = "§"
password: str = "§"
connect(host, password="§")
<password>§</password>
<add key="ApiKey" value="§" />
- name: DB_PASSWORD⏎  value: §
password: |⏎  §⏎user: ann
db.example.com:5432:app:ann:§
redis://:§@cache:6379/0
ann:§@tcp(db:3306)/app
X-Api-Key: §
mongosh -u ann -p '§' app
"""


@pytest.mark.parametrize("line", SETTINGS.strip().splitlines())
@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
def test_a_value_is_hidden_and_all_around_it_stays(line, ending):
    template = line.translate(str.maketrans("→⏎∅", "\t\n\0")) + ending

    for value in ("hunter2", "swordfish", "Tr0ub4dor!3#x", "p4ss.w0rd", "my_secret_99", SECRET + "+="):
        assert redact(template.replace("§", value)) == template.replace("§", HIDDEN), value


@pytest.mark.parametrize(
    "template",
    [
        "stripe_key: {}",
        '{{"token": "{}"}}',
        '{{"auths": {{"r": {{"auth": "{}"}}}}}}',
        "TOKEN_GITHUB={}",
        "https://{}@example.com/app.git",
        "Authorization: {}",
        "connect(password={}, port=1)",
        "Cookie: session={}; theme=dark",
        "ann:$6${}:19000:0:99999:7:::",
        "app/.env:7:ODDLY_NAMED={}",
        "./secrets/db:{}",
        "\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K={}",
    ],
)
def test_a_random_value_needs_less_of_a_name(template):
    assert redact(template.format(SECRET)) == template.format(HIDDEN)


SOURCE = r"""
return {"token": token, "password": password}
connect(user=user, password=password, token=args.token)
    password=password
    password = getpass("Password: ")
    self.api_key = api_key
    password=new_password
  password: userPassword
API_KEY = DEFAULT_API_KEY
    token = tokens[0]
    secret = other
def login(password: str, token: Optional[str] = None, api_key: SecretStr = None):
    private_key: Ed25519PrivateKey
const token = await getToken();
const { password: given, apiKey } = req.body;
  password: process.env.DB_PASSWORD,
if (password == expected || token === other) {
url = "https://example.com/?token=" + token + "&password=" + password
print("Password: ", password, "again")
token := r.Header.Get("X-Token")
$password = $_POST['password'];
token = *next++;
SECRET_KEY = os.environ["SECRET_KEY"]
ACCESS_TOKEN = "access_token"
CACHE_KEY = "users"
{"token": "keyword.operator", "password": "Enter your password"}
password: ${DB_PASSWORD}
password: "{{ vault_password }}"
DB_PASSWORD_FILE=/run/secrets/db
DB_PASSWORD=
PWD=/srv/app
MAX_TOKENS=4096
PUBLIC_KEY=Zq7Zq7Zq7Zq7Zq7Zq7Zq7
    proxy_pass backend;
passwd:         files systemd
password required pam_unix.so
sudo: a password is required
error: invalid token: expired
--- PASS: TestLogin (0.00s)
  --password PASSWORD   the password
find /var/lib/mysql -print
app/.env:2:PORT=8080
./.env: ASCII text
"""


@pytest.mark.parametrize("line", SOURCE.strip().splitlines())
def test_source_code_and_messages_are_left_alone(line):
    assert redact(line) == line
    assert redact_command(line) == line


@pytest.mark.parametrize(
    "command", ["PASSWORD= reboot", "env -u password: reboot", "a password: |\n  reboot"]
)
def test_a_name_does_not_hide_the_program_after_it(command):
    assert redact_command(command) == command


@pytest.mark.parametrize(
    "name", ["GH_PAT", "DB_PW", "db_pw", "STRIPE_KEY", "NPM_AUTH", "MONGO_URI", "WIFI_PSK"]
)
def test_printing_a_secret_variable_asks(name):
    assert not assess(f"echo ${name}").read_only
    assert not assess(f"printenv {name}").read_only


@pytest.mark.parametrize("name", ["PATH", "PWD", "OLDPWD", "SSH_AUTH_SOCK", "XAUTHORITY", "PATTERN", "pat"])
def test_printing_another_variable_is_proved(name):
    assert assess(f"echo ${name}").read_only


@pytest.mark.parametrize(
    "piece",
    [
        "password=",
        'password=\\"',
        "token: a.",
        "a",
        "a ",
        " ",
        "\\",
        "://a:",
        "eyJ",
        "mysql ",
        "\x1b[m1",
        "a.key:",
    ],
)
def test_a_flood_of_beginnings_does_not_stall_it(piece):
    """A search that went back over the text for each would run into the time limit of every test."""
    assert redact(piece * (200_000 // len(piece)) + "\nDB_PW=hunter2").endswith(f"\nDB_PW={HIDDEN}")


_PIECES = [
    "PASSWORD=",
    "--token ",
    "mysql -p",
    "x://u:",
    "@",
    "ghp_",
    SECRET,
    "rm",
    "-rf",
    "$(",
    *" \n;|&<>()`'\"$\\*",
]


@given(st.lists(st.sampled_from(_PIECES)).map("".join))
def test_redacting_a_command_keeps_all_of_its_shell_syntax(command):
    def syntax(text):
        return re.findall(r"""[\s;|&<>()`'"$\\*]""", text)

    assert syntax(redact_command(command)) == syntax(command)


@settings(derandomize=True)
@given(
    st.lists(st.sampled_from([*_PIECES, "password: ", "\r\n", "\x1b[m", "END PRIVATE KEY", KEY_LINE])).map(
        "".join
    )
)
def test_output_keeps_its_lines(text):
    assert re.findall(r"[\r\n]", redact(text)) == re.findall(r"[\r\n]", text)


@pytest.mark.parametrize("text", ["TOKEN=hunter2222", "+API_KEY=hunter2222\n", "a?password=hunter2222&b=1"])
def test_masking_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text) != text
