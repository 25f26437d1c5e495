"""Typed reports and what builds them, for the API, the dashboard, the commands and the HTML page."""
