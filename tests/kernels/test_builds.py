"""The kernels as they are built: current, with every bounds check on, and not compiled at all."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNELS = sorted(types.stem for types in (ROOT / "edgerec/kernels").glob("*.pxd"))


def python(*arguments, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run([sys.executable, "-P", *arguments], cwd=ROOT, env=environment, capture_output=True, text=True)


def assert_tests_pass_on(library, *tests):
    where = python("-c", "from edgerec.kernels import vectors; print(vectors.__file__)", PYTHONPATH=library)
    assert where.stdout.startswith(str(library)), where.stderr
    run = python("-m", "pytest", "-qx", "-p", "no:cacheprovider", "--ignore", __file__, *tests, PYTHONPATH=library)
    assert run.returncode == 0, run.stdout


def test_every_kernel_is_compiled_from_its_present_source():
    """A stale extension would hide the source beside it."""
    for name in KERNELS:
        built = Path(import_module(f"edgerec.kernels.{name}").__file__)
        sources = [ROOT / f"edgerec/kernels/{name}{suffix}" for suffix in (".py", ".pxd")]
        assert built.suffix == ".so", "run `make test`, which compiles the kernels"
        assert built.stat().st_mtime + 1 >= max(each.stat().st_mtime for each in sources), f"{name} has changed since"


def test_the_kernels_pass_with_every_bounds_check_on(tmp_path):
    build = python("setup.py", "build", "-b", tmp_path, "--build-lib", tmp_path / "lib", EDGEREC_CHECK_BOUNDS=1)
    assert build.returncode == 0, build.stderr
    assert_tests_pass_on(
        tmp_path / "lib", "tests/kernels", "tests/recommend/test_golden.py", "tests/recommend/test_blend.py"
    )


def test_the_kernels_give_the_same_uncompiled(tmp_path):
    shutil.copytree(ROOT / "edgerec", tmp_path / "edgerec", ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    assert_tests_pass_on(tmp_path, "tests/recommend/test_golden.py", "tests/recommend/test_strategies.py")


@pytest.mark.parametrize(
    ("lack", "advice"),
    [("os.environ['CC'] = 'no-such-cc'", "C compiler"), ("sysconfig.get_path = lambda _: '.'", "python3-dev")],
)
def test_a_missing_tool_is_named_in_one_line(lack, advice):
    run = python("-c", f"import os, runpy, sysconfig; {lack}; runpy.run_path('setup.py', run_name='__main__')")
    assert (run.returncode, run.stderr.count("\n"), advice in run.stderr) == (1, 1, True)
