"""Counts for people to read. No ranking learns from them."""
