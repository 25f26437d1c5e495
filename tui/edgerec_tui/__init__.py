"""The terminal dashboard. It draws plain frames, and knows nothing of the engine."""
