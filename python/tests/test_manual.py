"""The manual's links lead somewhere, and its Python runs."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PAGES = [*sorted(PROJECT.glob("*.md")), *sorted(PROJECT.glob("docs/*.md"))]
# This block is a program that reads its standard input.
NOT_RUN = "for line in sys.stdin"


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """Those that GitHub makes of its headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings}


def python_blocks(page: Path) -> list[str]:
    text = page.read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```", text)
    return [block for block in blocks if NOT_RUN not in block]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page: Path) -> None:
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def test_the_readme_lists_every_page() -> None:
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", prose(PROJECT / "README.md")))
    assert listed == {page.name for page in PROJECT.glob("docs/*.md")}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page)], ids=lambda page: page.name
)
def test_the_examples_run(page: Path, folder: Path) -> None:
    for name in ("examples", "sweeps"):
        (folder / name).symlink_to(PROJECT / name)
    exec("\n".join(python_blocks(page)), {"__name__": "__main__"})
