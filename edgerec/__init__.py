"""edgerec: a real-time news recommender in one process."""

import os

# At our sizes BLAS threads only cost time. This must be said before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

__version__ = "0.1.0"
