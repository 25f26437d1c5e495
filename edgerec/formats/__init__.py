"""Turns what the outside world sends or saves into events."""
