"""Work on captured traffic."""
