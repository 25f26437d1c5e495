"""State as a fold over events: no I/O, no clock."""
