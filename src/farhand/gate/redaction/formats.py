"""Secrets that are known by their own form, or by the place that a protocol or a program gives them."""

import re
from collections.abc import Iterator

from farhand.gate.redaction.names import mentions_a_secret
from farhand.gate.redaction.shapes import Span, is_placeholder

_TOKENS = r"""(?<![\w-])(?P<secret>
    (?:gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ft|cbt|imt|ptt|oas|soat|agent)-|GR1348941|xox[abeoprs]-|xapp-
      |npm_(?!config|package)|pypi-Ag|hf_|dckr_(?:pat|oat)_|tskey-|do[opr]_v1_|hv[sbr]\.|shp(?:at|ss|ca|pa)_
      |[sr]k_(?:live|test)_|whsec_|AIza|ya29\.|GOCSPX-|AGE-SECRET-KEY-|sk-(?!ssh-|ecdsa-)|sq0(?:csp|atp)-|AKCp
      |glsa_|glc_|gsk_|xai-|pplx-|r8_|lin_api_|ntn_|sbp_|sntry[su]_|rubygems_|xkeysib-|PMAK-|NRAK-|ATATT3)
    (?=[\w-]{0,40}[A-Z0-9])(?![a-z]++[_-][a-z]++[_-])[\w-]{20,}+
  | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b
  | (?:eyJ|SG\.)[\w-]{10,}+\.[\w-]{10,}+(?:\.[\w-]++)?
  | (?:bot)?\d{8,10}:AA[\w-]{33}(?![\w-])
  | [MNO][\w-]{23,25}+\.[\w-]{6}\.[\w-]{27,38}+(?<![a-z]{6})
  | [0-9a-f]{32}-us\d{1,2}\b
  | K10[0-9a-f]{64}::\w++:\w++
  | SWMTKN-1-[\w-]{40,}+
)"""
_FORMATS = (
    _TOKENS,
    r"://[\w.%+@-]{0,200}+:(?P<secret>[^\s/@\[\"']{1,200}+(?>@[^\s/@\"',]{1,200}+(?=@))*+)@",
    r"://[\w.%+-]{0,200}+:(?!\d*+/)(?P<secret>[A-Za-z0-9+/=]{16,200}+)@",
    r"\w:(?P<secret>(?>(?!@tcp|@unix)[^\s:\"']){1,200}+)@(?:tcp|unix)\(",
    r"(?i:authorization[\"']?[:=][ ]?[\"']?(?:bearer|basic|token|bot|apikey)|\bbearer(?=[ ][\w.-]{20}))"
    r"[ ](?![a-z]{1,12}\b[ ][a-z])(?P<secret>[\w.+/=~-]++)",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks/\d++)/(?P<secret>[\w/-]++)",
    r"[?&;](?:key|X-Amz-Signature|X-Goog-Signature)=(?P<secret>[\w%-]{20,}+)",
    r"\$(?:[1567y]|2[abxy]|apr1|argon2i?d?)\$(?P<secret>[\w./$=,+]{20,}+)",
    r"(?i:password|identified(?:[ ]with[ ]\w{1,40}+)?[ ]by)[ ]'(?P<secret>[^\s',)][^\s']{0,200}+)'",
    r":(?:[56]432|\*):[\w*-]{1,64}+:[\w*.@-]{1,64}+:(?!\*)(?P<secret>\S++)",  # a line of .pgpass
    r"https?://(?=[A-Za-z]{0,40}+\d)(?P<secret>[A-Za-z0-9]{20,200}+)@",
    r"\"auth\\?\":[ ]?\\?\"(?=[a-z\d]{0,8}+[A-Z])(?P<secret>[A-Za-z0-9+/]{8,}+=*+)\\?\"",  # Docker's config
    r"\buser[ ][\w-]{1,64}+[ ]on[ ]>(?P<secret>\S++)",  # an ACL of Redis
    r"\bstats[ ]auth[ ][\w-]{1,64}+:(?P<secret>\S++)",
)
_COOKIE = r"(?a)(?<![Dd]omain)(?<![Pp]ath)=([\w.%+/=-]{16,}+)"

_VALUE = r"""\\?["']?(?P<secret>
    (?<=["'])[^\r\n"'\\]{1,200}+(?=\\?["']) | (?!-)(?>(?![,.](?:\s|\Z))[^\s"'`;|&<>()\[\]\\])++
)"""
_WORD = r"""["']?(?P<secret>(?<=["'])[^\r\n"']{1,200}+|[^\s"'`\\]++)"""
_SAME_COMMAND = r"(?=[ ])[^\n;|&]{0,200}?"
_ARGUMENTS = (
    rf"--[a-z-]{{0,20}}?(?:pass(?:word|wd|phrase)?(?<!bypass)|token|secret|(?:api|secret)-?key)[ ]{_VALUE}",
    rf"\b(?:mysql|mariadb)[a-z-]{{0,12}}+{_SAME_COMMAND}[ ]-p(?!r(?:int|une)|erm\b|ath\b){_VALUE}",
    rf"\b(?:sshpass[ ]-p|redis-cli{_SAME_COMMAND}[ ]-a)[ ]?{_VALUE}",
    rf"\b(?:docker|podman|helm[ ]registry)[ ]login{_SAME_COMMAND}[ ]-p[ ]?{_VALUE}",
    rf"\b(?:mongo(?:sh|dump|restore)?{_SAME_COMMAND}[ ]-p|ldap[a-z]{{3,6}}{_SAME_COMMAND}[ ]-w)[ ]{_VALUE}",
    rf"\bcurl{_SAME_COMMAND}[ ](?:-u|--user)[ ]?[\"']?[\w.@-]{{1,80}}+:{_VALUE}",
    rf"(?:requirepass|masterauth|rootpw|bindpw|sentinel[ ]auth-pass[ ]\S{{1,64}}+)[ \t]{{1,40}}+{_WORD}",
    rf"\bmachine[ ]\S{{1,200}}+[ ]login[ ]\S{{1,200}}+[ ]password[ ]{_WORD}",
    rf"[ ]-(?:pass|passin|passout|password)[ ]pass:{_VALUE}",
)
# What follows a flag in its program's help.
_PROSE = (
    r"(?:string|str|value|arg|text|TEXT|VALUE|STRING|option|flag|directive|and|or|to|is|if|in|for|with|the)\Z"
)


def _secrets(patterns: tuple[str, ...], text: str) -> Iterator[re.Match[str]]:
    for pattern in patterns:
        found = re.finditer(pattern, text, re.VERBOSE | re.ASCII)
        yield from (each for each in found if not is_placeholder(each["secret"]))


def find(text: str) -> Iterator[Span]:
    yield from (each.span("secret") for each in _secrets(_FORMATS, text))
    for header in re.finditer(r"""[Cc]ookie: [^\r\n"']++""", text):
        yield from (each.span(1) for each in re.compile(_COOKIE).finditer(text, *header.span()))


def find_in_arguments(text: str) -> Iterator[Span]:
    for each in _secrets(_ARGUMENTS, text):
        value = each["secret"]
        if not (re.match(_PROSE, value) or (re.fullmatch(r"[A-Z_]+", value) and mentions_a_secret(value))):
            yield each.span("secret")
