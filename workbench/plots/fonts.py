"""Finds installed fonts for the letters that Matplotlib's own lacks, such as Chinese."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def add_fallback_fonts(figure: Figure) -> None:
    """Give each text the further font families that its letters need."""
    for text in figure.findobj(Text):
        letters = sorted(letter for letter in set(text.get_text()) if not letter.isascii())
        if not letters:
            continue
        font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
        missing = (letter for letter in letters if not font.get_char_index(ord(letter)))
        families = [*text.get_fontfamily(), *filter(None, map(_family_with, missing))]
        text.set_fontfamily(list(dict.fromkeys(families)))


@cache
def _family_with(letter: str) -> str | None:
    return next((font.name for font in _installed() if ord(letter) in _letters(font.fname)), None)


@cache
def _letters(path: str) -> frozenset[int]:
    try:
        return frozenset(FT2Font(path).get_charmap())
    except OSError:  # Matplotlib still lists a font that was removed.
        return frozenset()


@cache
def _installed() -> list[FontEntry]:
    """An upright font of each family, with those first that look most like Matplotlib's."""
    # Matplotlib lists the fonts once, and so misses any that were installed since.
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(OSError, RuntimeError, ValueError):
            fontManager.addfont(path)
    upright = {
        font.name: font
        for font in fontManager.ttflist
        # "Last Resort" has a box for every letter.
        if font.style == "normal" and not font.name.replace(" ", "").startswith("LastResort")
    }
    return sorted(upright.values(), key=lambda f: ("Sans" not in f.name, "Mono" in f.name, f.name))
