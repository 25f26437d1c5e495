"""Compiles edgerec/kernels. All else about the build is in pyproject.toml.

`setup.py --check-tools` only says what the machine lacks, and needs no package. With EDGEREC_CHECK_BOUNDS=1 every
kernel checks every index, for tests. With EDGEREC_COMPILE=0 none is compiled.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from zlib import crc32

PACKAGE, FOLDER = "edgerec.kernels", "edgerec/kernels"
# Cython's support code for arrays, compiled once for all kernels.
RUNTIME = f"{PACKAGE}._runtime"
# These check a whole run before they loop over it, which lets the compiler vectorise the loop.
UNCHECKED = ("batch", "click_features", "features", "network", "rmsprop", "vectors")
CHECKS_ALL = os.environ.get("EDGEREC_CHECK_BOUNDS") == "1"
# Sums may be reordered, but there is no -ffast-math, which would change the whole process's float mode and drop the
# tests for NaN. Nor is there -march, so the result runs on any processor of its architecture.
FLOAT_FLAGS = ["-fassociative-math", "-fno-signed-zeros", "-fno-trapping-math", "-fno-math-errno"]
# Warnings are off, as the C is generated.
FLAGS = ["-g0", "-w", *(["-O0"] if CHECKS_ALL else ["-O3", "-fno-wrapv", *FLOAT_FLAGS])]
DIRECTIVES = {
    "language_level": 3,
    # The annotations are for mypy. C types come from the .pxd files, and locals take those of their values.
    "annotation_typing": False,
    "infer_types": True,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
    "auto_pickle": False,
}


def check_tools():
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")[0]
    if not shutil.which(compiler):
        ways = "`apt install build-essential`, `dnf install gcc` or `xcode-select --install`"
        sys.exit(f"edgerec needs a C compiler to build, and there is no {compiler}: run {ways}")
    if not Path(sysconfig.get_path("include"), "Python.h").exists():
        sys.exit(
            "edgerec needs Python's headers to build: run `apt install python3-dev` or `dnf install python3-devel`"
        )


def build():
    from Cython import __version__
    from Cython.Compiler import Options

    # An array's handle then takes 88 bytes, not 208, and a publisher has hundreds. Cython reads this as it loads its
    # compiler, and worker processes might not inherit it, so there are none.
    Options.buffer_max_dims = 3
    from Cython.Build import cythonize
    from setuptools import Extension, setup

    # Cython sees only whether a kernel has changed, and kernels from two recipes do not fit together.
    recipe = crc32(Path(__file__).read_bytes() + f"{CHECKS_ALL} {__version__}".encode())

    def compiled(names, checks_bounds, *others):
        kernels = [Extension(f"{PACKAGE}.{name}", [f"{FOLDER}/{name}.py"], extra_compile_args=FLAGS) for name in names]
        return cythonize(
            [*kernels, *others],
            build_dir=f"build/c-{recipe:08x}",
            compiler_directives={**DIRECTIVES, "boundscheck": checks_bounds, "nonecheck": checks_bounds},
            shared_utility_qualified_name=RUNTIME,
            quiet=True,
        )

    checked = sorted(types.stem for types in Path(FOLDER).glob("*.pxd") if types.stem not in UNCHECKED)
    runtime = Extension(RUNTIME, [], extra_compile_args=FLAGS)
    setup(
        ext_modules=[*compiled(checked, True, runtime), *compiled(UNCHECKED, CHECKS_ALL)],
        options={"build_ext": {"parallel": os.cpu_count()}},
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--check-tools"]:
        check_tools()
    elif os.environ.get("EDGEREC_COMPILE") == "0":
        from setuptools import setup

        setup()
    else:
        check_tools()
        build()
