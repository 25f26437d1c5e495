"""The article table: one row, and one number, for each of a publisher's articles."""

from edgerec.catalogue.article import Article, Description
from edgerec.catalogue.table import Catalogue

__all__ = ["Article", "Catalogue", "Description"]
