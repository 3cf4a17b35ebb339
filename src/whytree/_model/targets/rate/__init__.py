"""A count of events over an exposure, such as claims in policy-years."""
