"""The single binary is two processes: a launcher unpacks the program into a temporary folder and starts it."""

import os
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

CHECK_SECONDS = 0.1


def end_with_launcher() -> None:
    """The launcher passes on every signal but SIGKILL, which also keeps it from removing its folder."""
    unpacked = Path(getattr(sys, "_MEIPASS", ""))
    if unpacked.name.startswith("_MEI"):
        threading.Thread(target=_watch, args=(os.getppid(), unpacked), daemon=True).start()


def _watch(launcher: int, unpacked: Path) -> None:
    while os.getppid() == launcher:
        time.sleep(CHECK_SECONDS)
    shutil.rmtree(unpacked, ignore_errors=True)
    os.kill(os.getpid(), signal.SIGKILL)
