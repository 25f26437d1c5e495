"""Simulated readers of a simulated news site, with known truth. Nothing here is measured from real people."""
