"""What a fitted model is: its splits, trees, target and learner, how rows pass through it, and its
saved form.
"""
