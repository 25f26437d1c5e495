"""How the site last asked for each of its boxes, so that the desk can draw them. It holds nothing about a reader."""

from collections.abc import Sequence

from edgerec.domain.requests import Request
from edgerec.engine import Engine
from edgerec.reports.preview import ON_AN_ARTICLE, Layout

_OF_THE_BOX = ("widget", "strategy", "limit", "tag", "premium", "language", "author", "window", "articles")
_OF_THE_SENDER = ("numeric_ids", "drawable")


class Layouts:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._by_publisher: dict[str, dict[str | None, Layout]] = {}
        # The publishers and widgets that need no `note` until their layouts are next read.
        self.noted = set[tuple[str, str | None]]()

    def note(self, publisher: str, page: Sequence[Request]) -> None:
        if publisher not in self._engine.publishers:
            return
        layouts, boxes = self._by_publisher.setdefault(publisher, {}), tuple(map(_without_reader, page))
        for place, box in enumerate(boxes, start=1):
            layouts.pop(box.widget, None)
            layouts[box.widget] = boxes[:place]
            self.noted.add((publisher, box.widget))
        while len(layouts) > self._engine.config.of(publisher).max_widgets:
            del layouts[oldest := next(iter(layouts))]
            self.noted.discard((publisher, oldest))

    def forget(self, publisher: str) -> None:
        self.read(publisher)
        self._by_publisher.pop(publisher, None)

    def read(self, publisher: str) -> dict[str | None, Layout]:
        layouts = dict(self._by_publisher.get(publisher, {}))
        self.noted -= {(publisher, widget) for widget in layouts}
        return layouts


def _without_reader(request: Request) -> Request:
    kept = {name: getattr(request, name) for name in (*_OF_THE_BOX, *_OF_THE_SENDER)}
    return Request(article=request.article and ON_AN_ARTICLE, **kept)
