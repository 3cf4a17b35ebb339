# /// script
# requires-python = ">=3.11"
# dependencies = ["numpy", "uv"]
# ///
"""Run the Windows wheel under Wine, and compare its fits with those of the Linux wheel.

It needs x86-64 Linux with Wine and micromamba, and both wheels in `dist`, where
`build_wheels.py` puts them.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build" / "wine"
WINE_SETTINGS = {
    "WINEPREFIX": str(WORK / "prefix"),
    "WINEDEBUG": "-all",
    # NumPy calls functions that Wine's own C library lacks, so use Microsoft's, which comes with
    # this Python. The rest would open dialogs.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,mscoree,mshtml=d",
}
# The two systems' logarithms and exponentials may differ in the last bit.
TOLERANCE = 1e-9


def run(*command: str | Path, **settings: str) -> None:
    # Python under Wine cannot start with some kinds of standard stream, but always with pipes.
    done = subprocess.run(command, env=os.environ | settings, input=b"", capture_output=True)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace")
        sys.exit(f"{' '.join(map(str, command))} ended with {done.returncode}:\n{said}")


def newest_wheel(tag: str) -> Path:
    wheels = list(ROOT.glob(f"dist/whytree-*-{tag}.whl"))
    if not wheels:
        sys.exit(f"There is no {tag} wheel in dist. Run scripts/build_wheels.py first.")
    return max(wheels, key=os.path.getmtime)


def install(wheel: Path, conda_name: str, uv_name: str) -> tuple[Path, Path]:
    """The folders of a Python for that system, and of the wheel with its dependencies."""
    python, packages = WORK / conda_name, WORK / f"{conda_name}-packages"
    if not python.exists():
        create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge"]
        run(*create, "--platform", conda_name, "-p", python, "python=3.11")
    pip_install = [sys.executable, "-m", "uv", "pip", "install", "--no-config", "--target"]
    system = ["--python-platform", uv_name, "--python-version", "3.11", "--only-binary", ":all:"]
    run(*pip_install, packages, *system, "--reinstall-package", "whytree", wheel)
    return python, packages


def fit_samples(*python: str | Path, **settings: str) -> dict[str, dict]:
    results = WORK / "results.json"
    results.unlink(missing_ok=True)
    run(*python, ROOT / "scripts" / "sample_fits.py", results, **settings)
    return json.loads(results.read_text(encoding="utf-8"))


def verdict(linux: dict, windows: dict) -> str:
    if linux == windows:
        return "identical"
    is_close = linux["leaves"] == windows["leaves"] and all(
        np.allclose(linux[part], windows[part], rtol=TOLERANCE, atol=TOLERANCE)
        for part in ("answers", "shap")
    )
    return "rounding" if is_close else "DIFFERENT"


def main() -> None:
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        sys.exit(f"{missing[0]} must be on the PATH.")
    linux_wheel, windows_wheel = newest_wheel("manylinux*_x86_64"), newest_wheel("win_amd64")
    WORK.mkdir(parents=True, exist_ok=True)

    python, packages = install(linux_wheel, "linux-64", "x86_64-manylinux_2_28")
    linux = fit_samples(python / "bin" / "python", PYTHONPATH=str(packages))

    python, packages = install(windows_wheel, "win-64", "x86_64-pc-windows-msvc")
    run("wine", "winecfg", "-v", "win10", **WINE_SETTINGS)
    windows = fit_samples("wine", python / "python.exe", PYTHONPATH=str(packages), **WINE_SETTINGS)

    verdicts = {name: verdict(linux[name], windows[name]) for name in linux}
    for name, word in verdicts.items():
        print(f"{word:10} {name}")
    sys.exit("DIFFERENT" in verdicts.values())


if __name__ == "__main__":
    main()
