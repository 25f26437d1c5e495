"""Signals fold events into the numbers that strategies rank by."""
