"""A/B tests and the bandit: assignment to arms, and the statistics of their results."""
