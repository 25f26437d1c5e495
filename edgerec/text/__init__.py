"""What articles say: keywords, entities, topics, categories, stories and likeness. No I/O and no clock."""

from edgerec.text.library import Analysis, Library
from edgerec.text.markup import strip_html

__all__ = ["Analysis", "Library", "strip_html"]
