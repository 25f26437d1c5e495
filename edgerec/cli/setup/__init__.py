"""What `edgerec init` and `edgerec doctor` are made of."""
