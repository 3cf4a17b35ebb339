import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import whytree
from tests.support import LEARNERS
from whytree._growth.exact.advance import advance
from whytree._growth.multiway import branch_scan
from whytree._model import routing


def run_python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_every_kind_of_input_shares_one_signature():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 3)), rng.integers(0, 3, 50)
    frozen = X.copy()
    frozen.flags.writeable = False
    for data in (X, frozen, np.asfortranarray(X), X.astype("f4"), X[:, :1], (9 * X).astype(int)):
        for learner in LEARNERS.values():
            learner().fit(data, y, rng.random(50) + 1).predict(data)
            learner().fit(data, y % 2).predict(data[:1])
    assert len(branch_scan.scan_branches.compiled.signatures) == 1
    # Absolute error and random splits, which other tests may have compiled, pass more than None.
    assert sum(own.count(numba.types.none) == 2 for own in advance.compiled.signatures) == 1
    assert len(routing.find_stops.compiled.signatures) == 2  # float32 is walked without a copy


@pytest.mark.parametrize(
    "use", ["from whytree._table.callee import answer", "from whytree._table import callee"]
)
def test_editing_what_a_kernel_uses_in_another_folder_retires_the_cache(use, tmp_path):
    package = tmp_path / "whytree"
    shutil.copytree(Path(whytree.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    call = "answer()" if "answer" in use else "callee.answer()"
    (package / "_growth/probe.py").write_text(
        f"from whytree._runtime.jit import kernel\n{use}\n"
        f"@kernel\ndef probe(_):\n    return {call}\n"
    )
    code = "import numpy; from whytree._growth.probe import probe\n"
    code += "print(probe(numpy.empty(9999)), len(probe.compiled.stats.cache_hits))"
    results = []
    for factor, constant in (1, 1), (1, 1), (22, 1), (22, 100):
        (package / "_files/constant.py").write_text(f"CONSTANT = {constant}\n")
        (package / "_table/callee.py").write_text(
            "from whytree._runtime.jit import helper\n"
            "from whytree._files.constant import CONSTANT\n"
            f"@helper\ndef answer():\n    return {factor} * CONSTANT\n"
        )
        results.append(run_python(code, PYTHONPATH=str(tmp_path)))
    assert results == ["1 0", "1 1", "22 0", "2200 0"]


def test_kernels_run_where_no_cache_can_be_written():
    code = """
import numba.core.caching, numpy
numba.core.caching.CacheImpl._locator_classes = []
from whytree._model.layout import lay_out
print(lay_out(numpy.arange(200_000) - 1).size[:2])
"""
    assert run_python(code) == "[200000 199999]"


@pytest.mark.parametrize(("is_terminal", "n_lines"), [(True, 1), (False, 0)])
def test_a_person_is_told_once_of_a_wait_for_the_compiler(is_terminal, n_lines, tmp_path):
    code = f"""
import io, sys, numpy as np
from whytree._growth.criteria import impurities
from whytree._model.layout import lay_out
sys.stderr = type("Stream", (io.StringIO,), {{"isatty": lambda _: {is_terminal}}})()
lay_out(np.arange(200_000) - 1), impurities(np.ones((9, 2)), 0)
print(sys.stderr.getvalue().count("compiling"))
"""
    counts = [run_python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    assert counts == [str(n_lines), "0"]


def test_importing_the_command_line_leaves_the_heavy_libraries_alone():
    code = "import sys, whytree._cli.main; print({'numpy', 'sklearn', 'numba'} & set(sys.modules))"
    assert run_python(code) == "set()"


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_a_fit_that_would_take_minutes():
    code = """
import numpy as np, whytree
from whytree._runtime.progress import progress_to
X = np.arange(400_000.0)[:, None].repeat(2, axis=1)
with progress_to(lambda share: print(flush=True)):
    whytree.DecisionTreeClassifier(n_jobs=2).fit(X, X[:, 0] % 2)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
