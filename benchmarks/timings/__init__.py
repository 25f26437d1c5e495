"""The parts of everywhere.py. Each takes a site, and yields the name and the cell of each row."""
