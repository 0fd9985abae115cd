"""Runs the manual's examples, and follows its links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import trackapp_assets

from tests.support.commands import succeed

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(trackapp_assets.DEMO, "demo.mp4")
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(code, names)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            assert program == "trackapp"
            succeed(*arguments)


def test_every_link_leads_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
