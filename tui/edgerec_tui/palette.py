"""Colours, all from the current theme, and the letter and colour that follow an article from screen to screen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from string import ascii_lowercase, ascii_uppercase

from rich.text import Text
from textual.color import Color

from edgerec.reports.hours import HourRow

LETTERS = ascii_uppercase + ascii_lowercase
VISITOR = "·"
# Steps of the golden angle keep neighbours' hues far apart.
_HUE_STEP = 0.381966


class Palette:
    def __init__(self) -> None:
        self._letters: dict[str, str] = {}
        self._handed_out = 0

    def use_theme(self, variables: Mapping[str, str], is_dark: bool) -> None:
        def colour(name: str) -> str:
            return Color.parse(variables[name]).hex6

        self._background = Color.parse(variables["background"])
        self._hue, self._lightness = Color.parse(variables["primary"]).hsl.h, 0.68 if is_dark else 0.33
        self.primary, self.accent = colour("text-primary"), colour("text-accent")
        self.good, self.bad = colour("text-success"), colour("text-error")
        self.muted, self.faint = (
            self._background.blend(Color.parse(variables["foreground"]), part).hex6 for part in (0.62, 0.28)
        )
        self.chosen = f"bold on {self._background.blend(Color.parse(variables['primary']), 0.28).hex6}"

    def follow(self, hours: Sequence[HourRow]) -> None:
        """Gives a letter to each article that is on top in more than one of these hours. It keeps it while it is."""
        appearances = Counter(entry.id for hour in hours for entry in hour.top)
        self._letters = {id: letter for id, letter in self._letters.items() if appearances[id] > 1}
        for id, count in appearances.items():
            while count > 1 and id not in self._letters and len(self._letters) < len(LETTERS):
                letter = LETTERS[self._handed_out % len(LETTERS)]
                self._handed_out += 1
                if letter not in self._letters.values():
                    self._letters[id] = letter

    def letter(self, article: str) -> str:
        return self._letters.get(article, VISITOR)

    def colour(self, article: str) -> str:
        if article not in self._letters:
            return self.muted
        hue = (self._hue + LETTERS.index(self._letters[article]) * _HUE_STEP) % 1
        return Color.from_hsl(hue, 0.62, self._lightness).hex6

    def filled(self, article: str) -> str:
        """The style of a cell in an article's colour. A one-hour visitor's is plain grey."""
        return f"{self._background.hex6} on {self.colour(article)}" if article in self._letters else self.muted

    def badge(self, article: str) -> Text:
        return Text(f" {self.letter(article)} ", self.filled(article))
