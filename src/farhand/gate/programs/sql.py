"""Whether SQL only queries, in a way that PostgreSQL, MySQL and SQLite all read alike."""

import re

_DESCRIBES = re.compile(
    r"\\(?:l|d[tiufnvsxmp]?|conninfo)\+?(?: [\w.*]+)?|\.(?:tables|schema|indexes|databases)(?: \w+)?"
)
_STRING = re.compile(r"'[^'\\]*'")
_QUERY = re.compile(r"\s*(?:(?:explain\s+)?select|show|describe|desc)\s[\w\s.,*=<>!+%():|/-]*")
_CHANGES_OR_REVEALS = re.compile(
    r"--|/\*|:=|\b(?:into|update|share|lock|next|nextval|pg_shadow|pg_authid|pg_user_mappings?|mysql\s*\.)\b"
    r"|passw|secret|token|conninfo"
)
_CALL = re.compile(r"([\w.]+)\s*\(")
_PURE = frozenset(
    """
    select from where and or not in on as by join exists over filter using count sum avg min max round abs
    coalesce nullif cast length lower upper left right substr substring concat now date date_trunc extract age
    version database current_database distinct pg_size_pretty pg_database_size pg_relation_size pg_table_size
    pg_total_relation_size pg_indexes_size pg_is_in_recovery pg_postmaster_start_time pg_blocking_pids
    pg_last_xact_replay_timestamp
    """.split()  # noqa: SIM905
)


def only_queries(text: str) -> bool:
    if _DESCRIBES.fullmatch(text):
        return True
    statements = _STRING.sub(" 0 ", text.lower()).split(";")
    return all(
        _QUERY.fullmatch(each)
        and not _CHANGES_OR_REVEALS.search(each)
        and _PURE.issuperset(_CALL.findall(each))
        for each in statements
        if each.strip()
    ) and bool(text.strip())
