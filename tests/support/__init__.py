"""What tests share, with each other and with the benchmarks."""

import os

# As the `edgerec` command does, before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
