"""Write loans_sampled.csv. Every row is made up, from a seed.

It is a lender's sample: every bad loan, and one good loan in ten. Many customers borrow again.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def make_loans(n_customers: int, seed: int = 0) -> pd.DataFrame:
    """All the loans of so many customers, who arrive over three years."""
    rng = np.random.default_rng(seed)
    customer = np.repeat(np.arange(n_customers), rng.geometric(0.3, n_customers))
    n_loans = len(customer)
    income = np.round(rng.lognormal(10.6, 0.45, n_customers), -2)[customer]
    housing = rng.choice(["own", "rent", "with family"], n_customers)[customer]
    character = rng.normal(size=n_customers)[customer]  # which no column shows
    day = rng.integers(0, 1096, n_customers)[customer] + rng.integers(0, 120, n_loans)
    late_payments, months = rng.poisson(0.5, n_loans), rng.choice([12, 24, 36, 48, 60], n_loans)
    risk = (
        -4.6
        + 1.9 * (late_payments >= 2)
        + 1.4 * (income < 28_000)
        + 1.0 * ((months > 36) & (housing == "rent"))
        + 1.1 * character
    )
    loans = pd.DataFrame(
        {
            "customer_id": [f"C{number:05}" for number in customer],
            "opened": np.datetime64("2022-01-01") + day,
            "income": income.astype(int),
            "housing": housing,
            "months": months,
            "late_payments": late_payments,
            "outcome": np.where(rng.random(n_loans) < 1 / (1 + np.exp(-risk)), "bad", "good"),
        }
    )
    return loans[day < 1096].sort_values("opened", kind="stable", ignore_index=True)


def sampled(loans: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    weights = np.where(loans["outcome"] == "good", 10, 1)
    is_kept = np.random.default_rng(seed).random(len(loans)) < 1 / weights
    return loans.assign(weight=weights)[is_kept]


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    table = sampled(make_loans(12_000), seed=1)
    table.to_csv(folder / "loans_sampled.csv", index=False, lineterminator="\n")
