"""Fuzzes each parser, and the engine behind it, with atheris (`pip install atheris`).

    python benchmarks/fuzz.py [SECONDS_EACH] [TARGET...]

An input that fails is kept in build/fuzz. Kernels that are built with EDGEREC_CHECK_BOUNDS=1 check every index.
"""

import logging
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["edgerec"]) if len(sys.argv) == 3 else nullcontext():
    from support.fuzz_targets import SEEDS

FOLDER = Path(__file__).parents[1] / "build/fuzz"
TARGETS = {target.__name__: target for target in SEEDS}
TOKENS = [
    "null",
    "true",
    "-1",
    "1e308",
    "1e-320",
    "9" * 25,
    '""',
    "[]",
    "{}",
    "\\ud800",
    "\\u0000",
    "%ff",
    "0001-01-01",
]


def fuzz(name, seconds):
    corpus, tokens = FOLDER / name, FOLDER / "tokens"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[TARGETS[name]]):
        (corpus / f"seed{number}").write_bytes(seed)
    tokens.write_text("".join('"' + "".join(f"\\x{byte:02x}" for byte in each.encode()) + '"\n' for each in TOKENS))
    options = [f"-max_total_time={seconds}", "-timeout=10", f"-dict={tokens}", f"-artifact_prefix={corpus}-"]
    logging.disable()
    atheris.Setup([sys.argv[0], str(corpus), *options], TARGETS[name])
    atheris.Fuzz()


def main(seconds="60", *names):
    """libFuzzer ends its process, so each target has its own."""
    if len(names) == 1:
        fuzz(names[0], seconds)
    failures = 0
    for name in names or TARGETS:
        run = subprocess.run(
            [sys.executable, __file__, seconds, name], capture_output=True, text=True, errors="replace"
        )
        failures += bool(run.returncode)
        print(f"{name}: {run.stdout[-2000:] if run.returncode else ''}{run.stderr.splitlines()[-1]}", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
