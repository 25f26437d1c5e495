"""How deeply an article was read: engaged time against the time that its text takes."""

from edgerec.catalogue import Description

# About 200 words a minute, and a look at the headline and the picture.
CHARACTERS_PER_SECOND, GLANCE_SECONDS = 20, 10
# Stands in where only a teaser, or no text, is known.
USUAL_LENGTH = 3000
# A page with less text has something else to look at.
LEAST_LENGTH = 600
# A longer report is of a page that was left open.
DEEPEST = 1.5


def depth_of(seconds: float, known: Description) -> int:
    """In per cent."""
    length = max(known.length, LEAST_LENGTH) if known.length > 2 * len(known.summary or "") else USUAL_LENGTH
    return round(100 * min(seconds / (GLANCE_SECONDS + length / CHARACTERS_PER_SECOND), DEEPEST))
