"""The data folder: the journal and the tokens."""
