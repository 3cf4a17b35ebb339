"""Write credit_synthetic.csv and credit_synthetic_new.csv. Every row is made up, from a seed."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def make_credit(n_rows: int, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)

    def pick(shares: dict[str, float]) -> np.ndarray:
        return rng.choice(list(shares), n_rows, p=list(shares.values()))

    checking = pick({"overdrawn": 0.2, "low": 0.3, "healthy": 0.35, "no account": 0.15})
    purpose = pick({"car": 0.3, "home": 0.2, "education": 0.1, "business": 0.15, "goods": 0.25})
    housing = pick({"own": 0.45, "rent": 0.4, "with family": 0.15})
    months = rng.choice([6, 12, 18, 24, 36, 48, 60], n_rows)
    income = np.round(rng.lognormal(10.6, 0.45, n_rows), -2)
    late_payments = rng.poisson(0.6, n_rows)
    customer_since = np.datetime64("2015-01-01") + rng.integers(0, 3650, n_rows)
    hides_income = rng.random(n_rows) < 0.08

    risk = (
        -2.9
        + 2.0 * (checking == "overdrawn")
        + 0.8 * (checking == "low")
        + 1.4 * ((months > 24) & np.isin(checking, ["overdrawn", "low"]))
        + 2.0 * (late_payments >= 2)
        + 1.2 * (hides_income | (income < 25_000))
        + 1.2 * (customer_since > np.datetime64("2023-01-01"))
    )
    is_bad = rng.random(n_rows) < 1 / (1 + np.exp(-risk))
    return pd.DataFrame(
        {
            "application_id": [f"A{number:05}" for number in range(1, n_rows + 1)],
            "checking": checking,
            "months": months,
            "amount": np.round(rng.lognormal(8.6, 0.6, n_rows), -1).astype(int),
            "purpose": purpose,
            "income": pd.array(np.where(hides_income, np.nan, income), "Int64"),
            "housing": np.where(rng.random(n_rows) < 0.04, None, housing),
            "late_payments": late_payments,
            "customer_since": customer_since,
            "outcome": np.where(is_bad, "bad", "good"),
        }
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    table = make_credit(5000)
    for name, rows in ("credit_synthetic", table[:4000]), ("credit_synthetic_new", table[4000:]):
        rows.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
