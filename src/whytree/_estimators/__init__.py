"""The scikit-learn estimators, tuning, and the model file."""
