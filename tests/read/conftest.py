import pytest

import workbench as wb


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """Load a file with the given contents."""
    return lambda content, name="data.csv", **options: wb.load(save(content, name), **options)


@pytest.fixture
def ask(save):
    """The suggestions for a file in doubt, and the baskets under the first of them."""

    def suggest(content, name="data.csv", **options):
        path = save(content, name)
        with pytest.raises(wb.InputError) as caught:
            wb.load(path, **options)
        suggestions = caught.value.suggestions
        return suggestions, wb.load(path, **suggestions[0]).to_lists()

    return suggest
