"""The errors that users can act on."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class InputError(ValueError):
    """The data cannot be read as baskets, or can be read in more than one way.

    `suggestions` holds options for `load`, likeliest first, each of which has been seen to load.
    """

    def __init__(self, message: str = "", suggestions: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.suggestions = list(suggestions)


class TooManyPatterns(ValueError):
    """The answer is larger than `limit`. `suggestion` holds arguments with which it fits."""

    def __init__(self, message: str, suggestion: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.suggestion = suggestion or {}


def did_you_mean(given: object, choices: Iterable[object]) -> str:
    """A sentence naming the nearest choices, with a leading space, or nothing if none is near."""
    by_text = {str(choice).casefold(): choice for choice in choices}
    near = get_close_matches(str(given).casefold(), by_text, n=3)
    return f" Did you mean {' or '.join(repr(by_text[text]) for text in near)}?" if near else ""
