"""python -m benchmarks [NAME ...] prints the tables of docs/benchmarks.md."""

import importlib
import os
import platform
import sys
import warnings
from importlib.metadata import version

NAMES = [
    "everyday",
    "cart",
    "peers",
    "predicting",
    "scaling",
    "growth",
    "startup",
    "multiway",
    "studies",
    "tuning",
    "lookahead",
    "ensembles",
    "sparse",
    "threads",
    "cluster",
    "quality",
    "many_classes",
    "intervals",
    "credit",
    "coverage",
    "designs",
    "deciding",
    "explaining",
    "reading",
    "pages",
    "reporting",
    "editing",
    "production",
]


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
    warnings.simplefilter("ignore")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "pandas", "numpy"))
    machine = f"{os.cpu_count()} cores, {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}, {libraries}")
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}", flush=True)
        importlib.import_module(f"benchmarks.{name}").run()


if __name__ == "__main__":  # a cluster's workers import this module too
    main()
