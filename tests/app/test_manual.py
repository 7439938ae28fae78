"""The manual's examples run, its links lead somewhere, and the menus that it names exist."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

from mocapsum_app.actions.entries import Submenu
from mocapsum_app.actions.panels import PANELS
from mocapsum_app.actions.table import MENU_BAR
from mocapsum_core.demo.install import install_demo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
"""Blocks marked otherwise show a form, or need files that only the reader has."""


def page_name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))],
    ids=page_name,
)
def test_examples_run(page, tmp_path, monkeypatch, cli):
    monkeypatch.chdir(install_demo(tmp_path).parent)
    names = {"__name__": "example"}
    for language, code in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for program, *arguments in filter(
            None, (shlex.split(line, comments=True) for line in code.splitlines())
        ):
            assert program == "mocapsum"
            status, _, errors = cli(*arguments)
            assert status == 0, errors


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_to_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text(encoding="utf-8"))
    broken = [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))]
    assert broken == []


def test_the_contents_list_every_page():
    contents = ROOT / "docs" / "README.md"
    listed = re.findall(r"\]\(([^)#]+)", contents.read_text(encoding="utf-8"))
    assert set(PAGES) - {contents.parent / name for name in listed} == {ROOT / "README.md", contents}


def menu_steps(menus):
    """Each menu's title with that of each of its entries, as the manual writes them."""
    for menu in menus:
        if isinstance(menu, Submenu):
            for entry in filter(None, menu.entries):
                yield menu.title.replace("&", ""), entry.title.removesuffix("…")
            yield from menu_steps(menu.entries)


def unknown_menu_paths(text):
    steps = list(menu_steps([*MENU_BAR, *PANELS]))
    parts = " ".join(text.split()).split(" › ")
    return [
        f"{before[-20:]} › {after[:40]}"
        for before, after in pairwise(parts)
        if not any(before.endswith(menu) and after.startswith(entry) for menu, entry in steps)
    ]


def test_a_wrong_menu_path_is_noticed():
    assert unknown_menu_paths("Choose Study › Takes ›\nUngroup.") == []
    assert unknown_menu_paths("Choose Edit › Ungroup.") == ["Choose Edit › Ungroup."]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_menu_paths_exist(page):
    assert unknown_menu_paths(page.read_text(encoding="utf-8")) == []
