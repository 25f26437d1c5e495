"""The vocabulary that every package shares: events, requests, rules, settings, times and errors."""
