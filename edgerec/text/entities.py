"""Named entities."""

import re
from collections.abc import Mapping, Sequence


class Recogniser:
    def __init__(self, gazetteer: Mapping[str, Sequence[str]]) -> None:
        self._names = {n: (e.split("|")[0], kind) for kind, es in gazetteer.items() for e in es for n in e.split("|")}

    def entities(self, title: str, text: str, language: str) -> tuple[tuple[str, str], ...]:
        found = [entity for name, entity in self._names.items() if name in title or name in text]
        found += [
            (name, "other")
            for name in re.findall(r"(?<=[a-z] )[A-Z]\w+(?: [A-Z]\w+)*", text)
            if name not in self._names
        ]
        return tuple(dict.fromkeys(found))[:10]
