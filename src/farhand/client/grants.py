"""What people have allowed for the rest of a conversation, in all of a client's conversations."""

from farhand.client.actions import Part
from farhand.client.conversations import Grant
from farhand.client.road import Road
from farhand.gate import effects

_IN_WORDS = {"command": "run {}", "user": "read as {}", "password": "enter with the stored sudo password"}


class Grants:
    def __init__(self, road: Road) -> None:
        self._road = road

    def list(self) -> list[tuple[str, Grant]]:
        """Each with its conversation."""
        return [
            (name, grant)
            for name, conversation in self._road.state.conversations.items()
            for grant in sorted(conversation.grants, key=lambda each: (each.alias, each.kind, each.what))
        ]

    async def end(self, grant_id: str) -> None:
        """The next call that needs it asks again. It is no error if it has ended already."""
        road = self._road
        for name, grant in self.list():
            if grant.id == grant_id:
                part = Part(grant.alias, (effects.EndGrant(),), folder=grant.folder)
                summary = f"end the leave to {_IN_WORDS[grant.kind].format(grant.what)}"
                async with road.doing(road.propose("end_grant", summary, [part])):
                    road.state.conversations[name].grants.discard(grant)
