"""Finds the shape of JSON without decoding it, a stretch at a time. It takes the text to be valid."""

_QUOTE, _BACKSLASH, _COMMA = 34, 92, 44
_OPEN_ARRAY, _CLOSE_ARRAY, _OPEN_OBJECT, _CLOSE_OBJECT = 91, 93, 123, 125


class JsonScanner:
    def __init__(self, text: bytes, start: int = 0) -> None:
        self._text, self._in_string = text, False
        # The next byte to read, and how many arrays and objects are open there.
        self.position, self.depth = start, 0
        self.deepest = 0
        # A container's items, an empty one counting as one.
        self.values = 0

    def scan(self, stop: int, finds_commas: bool) -> bool:
        """Reads up to `stop`. Ends early, with True, after the outermost container or one of its own commas."""
        text, at, in_string, is_found = self._text, self.position, self._in_string, False
        stop = min(stop, len(text))
        while at < stop and not is_found:
            byte = text[at]
            at += 1
            if in_string:
                if byte == _BACKSLASH:
                    at += 1
                elif byte == _QUOTE:
                    in_string = False
            elif byte == _QUOTE:
                in_string = True
            elif byte == _COMMA:
                self.values += 1
                is_found = finds_commas and self.depth == 1
            elif byte in (_OPEN_ARRAY, _OPEN_OBJECT):
                self.values += 1
                self.depth += 1
                self.deepest = max(self.deepest, self.depth)
            elif byte in (_CLOSE_ARRAY, _CLOSE_OBJECT):
                self.depth -= 1
                is_found = self.depth <= 0
        self.position, self._in_string = at, in_string
        return is_found
