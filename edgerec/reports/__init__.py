"""Typed calls and replies, and what builds them, for the API, the dashboard, the commands and the HTML report.

The client imports `calls`, `serving`, `rules`, `readers`, `stats` and `operations`, so those import the engine only
where they answer.
"""
