"""Turns a doubt into a question, which offers only the choices that are seen to load."""

from collections.abc import Callable, Iterator
from itertools import islice

from workbench.errors import InputError
from workbench.labels import set_text
from workbench.load_options import Keywords
from workbench.read.notes import Doubt
from workbench.read.table import Cell

_MOST_SUGGESTIONS = 4
_MOST_TRIALS = 20
_ITEMS_SHOWN = 8
FirstBasket = Callable[[Keywords], list[Cell]]


def question(doubt: Doubt, given: Keywords, first_basket: FirstBasket) -> InputError:
    """The error for a doubt. `first_basket` loads the source with the options that it is given."""
    found = list(islice(_choices_that_load(doubt, given, first_basket), _MOST_SUGGESTIONS))
    lines = [f"{doubt} Give one of these:" if found else str(doubt)]
    for choice, basket in found:
        if len(basket) > _ITEMS_SHOWN:
            basket = [*basket[:_ITEMS_SHOWN], "..."]
        lines.append("  " + ", ".join(f"{name}={value!r}" for name, value in choice.items()))
        lines.append(f"      first basket: {set_text(basket):.300}")
    return InputError("\n".join(lines), [given | choice for choice, _ in found])


def _choices_that_load(
    doubt: Doubt, given: Keywords, first_basket: FirstBasket
) -> Iterator[tuple[Keywords, list[Cell]]]:
    waiting: list[tuple[float, Keywords]] = list(enumerate(doubt.choices))
    tried: list[Keywords] = []
    while waiting and len(tried) < _MOST_TRIALS:
        rank, choice = waiting.pop(0)
        if choice in tried:
            continue
        tried.append(choice)
        try:
            yield choice, first_basket(given | choice)
        except Doubt as further:
            # The first answer to this new doubt keeps the choice's rank. Later ones fall behind.
            for place, answer in enumerate(further.choices):
                waiting.append((rank + 1.5 * place, choice | answer))
            waiting.sort(key=lambda pair: pair[0])
        except ValueError:
            continue
