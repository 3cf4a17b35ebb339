# /// script
# requires-python = ">=3.11"
# dependencies = ["cython>=3.3,<4", "hatchling>=1.27", "ziglang>=0.17,<0.18"]
# ///
"""Build the wheels for Linux, Windows and macOS on this one machine, into `dist`.

Zig compiles for each system, against the headers of conda-forge's Python, which micromamba fetches.
"""

import argparse
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import hatch_build  # noqa: E402

WORK = ROOT / "build" / "wheels"
RELEASE = hatch_build.PROFILES["release"]


class Platform(NamedTuple):
    system: str  # as in `sys.platform`
    zig_target: str
    conda_name: str


PLATFORMS = {
    "manylinux_2_28_x86_64": Platform("linux", "x86_64-linux-gnu.2.28", "linux-64"),
    "manylinux_2_28_aarch64": Platform("linux", "aarch64-linux-gnu.2.28", "linux-aarch64"),
    "win_amd64": Platform("win32", "x86_64-windows-gnu", "win-64"),
    "macosx_11_0_arm64": Platform("darwin", "aarch64-macos.11.0", "osx-arm64"),
    "macosx_11_0_x86_64": Platform("darwin", "x86_64-macos.11.0", "osx-64"),
}


def fetch_headers(platform: Platform) -> Path:
    prefix = WORK / "pythons" / platform.conda_name
    headers = prefix / ("include" if platform.system == "win32" else "include/python3.11")
    if not (headers / "Python.h").exists():
        create = ["micromamba", "create", "-y", "-q", "--no-deps", "-c", "conda-forge"]
        hatch_build.run(*create, "--platform", platform.conda_name, "-p", prefix, "python=3.11")
    return headers


def build_wheel(tag: str, source: Path, headers: Path) -> None:
    platform = PLATFORMS[tag]
    module = WORK / tag / hatch_build.module_name(platform.system)
    module.parent.mkdir(exist_ok=True)
    compiler = hatch_build.zig(platform.system, [headers], "-target", platform.zig_target)
    compiler.build(source, module, RELEASE)
    pack = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(pack, cwd=ROOT, env=os.environ | {"WHYTREE_PREBUILT": str(module)}, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tags", nargs="*", help=f"some of {', '.join(PLATFORMS)}; all by default")
    tags = parser.parse_args().tags or list(PLATFORMS)
    if unknown := [tag for tag in tags if tag not in PLATFORMS]:
        parser.error(f"{unknown[0]} is not one of {', '.join(PLATFORMS)}")
    if not shutil.which("micromamba"):
        parser.error("micromamba must be on the PATH, to fetch each system's Python")
    if not hatch_build.STABLE_ABI:
        parser.error("a free-threaded Python cannot build for the stable ABI")

    WORK.mkdir(parents=True, exist_ok=True)
    headers = {tag: fetch_headers(PLATFORMS[tag]) for tag in tags}
    source = hatch_build.translate(WORK, RELEASE)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda tag: build_wheel(tag, source, headers[tag]), tags))


if __name__ == "__main__":
    main()
