"""edgerec: a real-time news recommender in one process."""

__version__ = "0.1.0"
