"""What `@` offers in the composer, and what the model then reads."""

from collections import defaultdict

from farhand.harness.wire import Call, Method
from farhand.text import visible

OFFERED = 8
"""Of servers, and of tags: the menu is shared with files and conversations."""


def _best(abouts: dict[str, str], query: str) -> list[tuple[str, str]]:
    """`@server` lists them all, whatever they are called."""
    is_a_listing = query.startswith("serv")
    listed = [target for target in abouts if is_a_listing and f"server:{target}".casefold().startswith(query)]
    found = [target for target in abouts if query in target.casefold()]
    found.sort(key=lambda target: (target.casefold() != query, not target.casefold().startswith(query)))
    return [(target, abouts[target]) for target in dict.fromkeys([*found[:OFFERED], *listed])]


async def mentions(call: Call, query: str) -> list[dict[str, str]]:
    servers = call.client.servers.list()
    tagged = defaultdict(list)
    for server in servers:
        for tag in server.tags:
            tagged[f"tag:{tag}"].append(server.alias)
    groups = {
        "server": {server.alias: server.description or server.address for server in servers},
        "servers": {target: ", ".join(aliases) for target, aliases in tagged.items()},
    }
    # The reference has no `@`, because the harness tells the model that `@` begins a path.
    return [
        {"target": visible(target), "about": visible(about[:200]), "reference": f"[remote {noun} {target}]"}
        for noun, abouts in groups.items()
        for target, about in _best(abouts, query.casefold())
    ]


METHODS: dict[str, Method] = {"mentions": mentions}
