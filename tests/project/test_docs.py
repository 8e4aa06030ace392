"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path
from unittest.mock import patch

import pytest

import workbench as wb
from workbench.mine import FAMILIES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These pages' examples need a batch's output or a cluster.
NOT_RUN = "batches.md", "cluster.md"
EXAMPLES = {
    page.name: "\n".join(examples)
    for page in PAGES
    if (examples := re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", [page for page in EXAMPLES if page not in NOT_RUN])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with patch.dict(FAMILIES):  # An example may register a family.
        exec(EXAMPLES[page], {})


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(
            r'(?:\]\(|src=")([\w./-]+)[#")]', page.read_text(encoding="utf-8")
        ):
            assert (page.parent / target).exists(), (page.name, target)


def test_the_reference_names_everything_public():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in wb.__all__ if not re.search(rf"`{name}\b", reference)] == []
    assert all(getattr(wb, name) for name in wb.__all__)
