"""Write trial.csv and policies.csv. Every row is made up, from a seed."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def make_trial(n_patients: int, seed: int = 0) -> pd.DataFrame:
    """Stage III is worse; the new drug halves its hazard. Below it, a high marker is worse."""
    rng = np.random.default_rng(seed)
    stage = rng.choice(["I", "II", "III"], n_patients)
    arm, marker = rng.choice(["standard", "new"], n_patients), rng.lognormal(3, 0.6, n_patients)
    hazard = np.where(stage == "III", np.where(arm == "new", 4, 8), np.where(marker > 25, 2.5, 1))
    death, leaving = 110 * rng.weibull(1.2, n_patients) / hazard, rng.uniform(20, 72, n_patients)
    grade = np.digitize((arm == "new") + rng.normal(size=n_patients), [0.3, 1.3])
    return pd.DataFrame(
        {
            "age": rng.integers(35, 85, n_patients),
            "sex": rng.choice(["female", "male"], n_patients),
            "stage": stage,
            "marker": marker.round(1),
            "arm": arm,
            "nausea": np.array(["none", "mild", "severe"])[grade],
            "months": np.minimum(death, leaving).round(1),
            "died": (death <= leaving).astype(int),
        }
    )


def make_policies(n_policies: int, seed: int = 0) -> pd.DataFrame:
    """Drivers under 26 claim three times as often, and those in a city half as often again."""
    rng = np.random.default_rng(seed)
    age, area = rng.integers(18, 70, n_policies), rng.choice(["city", "country"], n_policies)
    years = rng.uniform(0.1, 1 + age / 15).round(2)
    rate = 0.1 * np.where(age < 26, 3, 1) * np.where(area == "city", 1.5, 1)
    return pd.DataFrame(
        {"age": age, "area": area, "years": years, "claims": rng.poisson(rate * years)}
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    make_trial(600).to_csv(folder / "trial.csv", index=False, lineterminator="\n")
    make_policies(4000).to_csv(folder / "policies.csv", index=False, lineterminator="\n")
