"""What articles say: keywords, entities, topics, categories, stories and likeness. No I/O and no clock."""

from edgerec.domain.languages import language_code
from edgerec.text.library import MIN_SIMILARITY, Analysis, Library
from edgerec.text.markup import strip_html

__all__ = ["MIN_SIMILARITY", "Analysis", "Library", "language_code", "strip_html"]
