"""A remote workspace's skills are found and followed like local ones."""

import json

import pytest

from tests.support.cli import farhand
from tests.support.model import bash, use


def skill(name, description):
    return f"---\nname: {name}\ndescription: {description}\n---\nSteps to {name}.\n"


def catalogue(request):
    """The last list of skills that the model was given."""
    return (
        json.dumps(request["messages"])
        .rpartition("<available_skills>")[2]
        .partition("</available_skills>")[0]
    )


@pytest.mark.parametrize("kind", ["python", "shell"])
def test_a_step_has_the_skills_as_they_are_on_the_server(harness, start_server, isolated, kind):
    server = start_server(kind).register()
    server.put("/srv/app/.agents/skills/deploy/SKILL.md", skill("deploy", "Ships it"))
    server.put("/srv/app/.agents/skills/deploy/notes.txt", "Mind the cache.")
    (isolated / ".git").mkdir()  # above the mirror, like a repository of dotfiles
    mirror = farhand("open", "box:/srv/app").stdout.strip()
    assert mirror.startswith(str(isolated))

    def after_writing(path, content):
        return lambda _: server.put(f"/srv/app/{path}", content) and bash("true")

    loaded, resource, *_ = harness.run(
        mirror,
        use("skill", name="deploy"),
        bash(f"cat {mirror}/.agents/skills/deploy/notes.txt"),
        after_writing(".agents/skills/deploy/SKILL.md", skill("deploy", "Ships it safely")),
        after_writing(".dsh/skills/lint.md", skill("lint", "Tidies it")),
        bash("rm -r .agents/skills/deploy"),
        mode="danger-full-access",
    )

    assert "Steps to deploy." in loaded.text
    assert f"Base directory for this skill: {mirror}/.agents/skills/deploy" in loaded.text
    assert resource.text == "Mind the cache."
    first, _, _, edited, added, removed = map(catalogue, harness.model.requests)
    assert "Ships it" in first
    assert "Ships it safely" in edited
    assert "Tidies it" in added
    assert "Tidies it" in removed
    assert "deploy" not in removed
