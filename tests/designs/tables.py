"""Made-up tables whose population is known."""

import numpy as np
import pandas as pd
from scipy.special import expit


def loans(seed, n_rows):
    """Four segments, of which 1%, 4.7%, 8% and 30% are bad."""
    rng = np.random.default_rng(seed)
    late, low = rng.random(n_rows) < 0.15, rng.random(n_rows) < 0.3
    rate = np.array([[0.01, 0.047], [0.08, 0.3]])[1 * late, 1 * low]
    columns = {
        "late": 1 * late,
        "income": np.where(low, "low", "high"),
        "noise": rng.normal(size=n_rows),
    }
    return pd.DataFrame(columns | {"outcome": np.where(rng.random(n_rows) < rate, "bad", "good")})


def undersampled(table, seed=0):
    weights = np.where(table["outcome"] == "good", 10.0, 1.0)
    is_kept = np.random.default_rng(seed + 1000).random(len(table)) < 1 / weights
    return table.assign(w=weights)[is_kept].reset_index(drop=True)


def customers(seed, n_customers, n_each=6):
    """`income` tells each customer apart, and their own risk is much of the outcome."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(n_customers), n_each))
    income, own = rng.normal(size=(2, n_customers))[:, who]
    late = rng.normal(size=len(who))
    return pd.DataFrame(
        {
            "customer_id": 1000 * seed + who + 10**6 * (seed + 1),
            "opened": np.datetime64("2022-01-01") + rng.integers(0, 730, len(who)),
            "income": income.round(4),
            "late": late.round(2),
            "bad": 1 * (rng.random(len(who)) < expit(late - 1 + 2.5 * own)),
        }
    )


def xy(table, target, *others):
    return table.drop(columns=[target, *others]), table[target]
