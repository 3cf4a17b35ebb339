"""What only a process of its own can show: its imports, and signals."""

import signal
import subprocess
import sys

import pytest

from tests.support import ROOT


def run_python(code):
    options = {"capture_output": True, "text": True, "cwd": ROOT, "timeout": 60}
    done = subprocess.run([sys.executable, "-c", code], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_importing_the_command_line_leaves_the_heavy_libraries_alone():
    code = "import sys, whytree._cli.main; print({'numpy', 'sklearn'} & set(sys.modules))"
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


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("call", ["router.stops", "router.arrive"])
def test_ctrl_c_stops_one_long_call_of_a_kernel(call):
    code = f"""
import signal, numpy as np
from tests.model.test_routes import chain
from whytree._model.router import Router
router, rows = Router(chain(200_000)), np.full((1_000_000, 1), 1e9)
if "{call}" != "router.stops":
    rows = rows * np.nan
    router.tree.blank_branch[:] = -1
    router = Router(router.tree)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.5)
try:
    {call}(rows)
except KeyboardInterrupt:
    print("stopped")
"""
    assert run_python(code) == "stopped"
