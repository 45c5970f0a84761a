"""Every phrase of the page exists in every language."""

import json
import re
from pathlib import Path

import pytest

import farhand
from farhand.harness.page.settings import Controls

SOURCE = Path(farhand.__file__).parent
BUNDLE = SOURCE / "harness/bundle"


def read(path):
    return json.loads((BUNDLE / path).read_text(encoding="utf-8"))


def placeholders(strings):
    return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in strings.items() if text.strip()}


def phrases(language):
    pairs = [pair for file in BUNDLE.glob("client/strings/*.json") for pair in read(file)[language].items()]
    assert len(pairs) == len(dict(pairs)), "two screens have a phrase of one name"
    return dict(pairs)


ENGLISH = phrases("en")


@pytest.mark.parametrize("language", ["fr", "zh"])
def test_a_language_has_every_phrase_with_its_placeholders(language):
    assert placeholders(phrases(language)) == placeholders(ENGLISH)
    assert placeholders(read(f"locale/{language}.json")["meta"]) == placeholders(
        read("locale/en.json")["meta"]
    )


def test_every_phrase_that_the_page_names_exists():
    code = "".join(file.read_text(encoding="utf-8") for file in BUNDLE.glob("client/**/*.js"))
    named = set(re.findall(r'\bt\("([^"]+)"', code))
    named |= {f"{kind}.{name}" for kind in ("setting", "hint") for name in Controls.model_fields}
    assert "servers.title" in named
    assert named - ENGLISH.keys() == set()
