"""Users' names as labels, in whatever script they are written."""

from collections.abc import Iterable
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure

from spinfer.style import GREY, literal

_FAMILIES = ("STIXGeneral", "DejaVu Sans")  # these come with Matplotlib
_LONGEST = 24


class Lettering:
    """Finds installed fonts for the names. A name that none can draw goes by its number."""

    def __init__(self, names: Iterable[str]) -> None:
        self.numbers = {name: i for i, name in enumerate(dict.fromkeys(names), 1)}
        self.families, self._numbered = list(_FAMILIES), False
        self.lacking = set("".join(self.numbers))
        installed = sorted({font.name for font in font_manager.fontManager.ttflist})
        for family in (*_FAMILIES, *installed):
            if not self.lacking:
                break
            if drawn := self.lacking & _characters(family):
                self.lacking -= drawn
                if family not in self.families:
                    self.families.append(family)

    def __call__(self, name: str) -> str:
        if not self.lacking.isdisjoint(name):
            self._numbered = True
            return f"#{self.numbers[name]}"
        half = _LONGEST // 2  # long names often differ only at the end
        return literal(name if len(name) <= _LONGEST else f"{name[:half]}…{name[1 - half :]}")

    def explain(self, figure: Figure) -> None:
        if self._numbered:
            note = "#n is the nth name in parameters.csv: no installed font has its letters"
            figure.supxlabel(note, fontsize=8, color=GREY)
        self._numbered = False


def _characters(family: str) -> set[str]:
    if not family.startswith(("Last Resort", "LastResort", "cm", "STIXNon", "STIXSize")):
        with suppress(OSError, RuntimeError, ValueError):
            properties = font_manager.FontProperties(family=[family])
            path = font_manager.findfont(properties, fallback_to_default=False)
            return set(map(chr, font_manager.get_font(path).get_charmap()))
    return set()
