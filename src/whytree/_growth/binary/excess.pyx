# Splits that are scored from one number, the left side's excess.
#
# That covers squared error, Poisson deviance, and every criterion for two classes.


cdef double half_deviance(double excess, double expected) noexcept nogil:
    """O ln(O/E) - (O - E), for an observed sum O that passes the expected E by `excess`."""
    cdef double ratio = excess / expected
    return expected * max((1 + ratio) * log1p(ratio) - ratio, 0.0) if ratio > -1 else expected


cdef inline double excess_gain(
    double excess, double left_weight, const Node* node, const Settings* settings
) noexcept nogil:
    cdef double right_weight = right_weight_of(node, left_weight)
    if settings.criterion == VARIANCE:
        return node.curvature * excess * excess * node.weight / (left_weight * right_weight)
    return gain_from_sides(excess, left_weight, right_weight, node, settings)


cdef double gain_from_sides(
    double excess,
    double left_weight,
    double right_weight,
    const Node* node,
    const Settings* settings,
) noexcept nogil:
    """For the criteria that need each side's own sum."""
    cdef double remaining, gini_gain, weight = node.weight, mean = node.mean, l2 = settings.l2
    cdef double on_left = mean * left_weight + excess, on_right = mean * right_weight - excess
    if settings.criterion == ENTROPY:
        remaining = entropy_cost(on_left, left_weight, settings.xlogx)
        remaining += entropy_cost(on_right, right_weight, settings.xlogx)
        return max(weight * node.impurity - remaining, 0.0)
    if settings.criterion == ERRORS:
        remaining = min(on_left, left_weight - on_left) + min(on_right, right_weight - on_right)
        gini_gain = 2 * excess * excess * weight / (left_weight * right_weight)
        return max(weight * min(mean, 1 - mean) - remaining, 0.0) + GINI_SHARE * gini_gain
    if settings.criterion == RIDGE:  # Chen and Guestrin 2016, equation 7
        return (
            square(on_left) / (left_weight + l2)
            + square(on_right) / (right_weight + l2)
            - square(mean * weight) / (weight + l2)
        )
    if min(on_left, on_right) <= TIE * fabs(excess):  # a Poisson leaf must not predict 0
        return NO_GAIN
    return half_deviance(excess, mean * left_weight) + half_deviance(-excess, mean * right_weight)


cdef inline double entropy_cost(double second, double weight, const double* table) noexcept nogil:
    # The slope is infinite at a pure side, where it would magnify what rounding left over.
    if min(second, weight - second) < 1e-12 * weight:
        return 0
    return xlogx(weight, table) - xlogx(second, table) - xlogx(weight - second, table)


cdef inline bint is_allowed(
    double excess, double left_weight, const Node* node, const Settings* settings, int direction
) noexcept nogil:
    if not has_heavy_sides(node, left_weight, settings):
        return False
    if not direction:
        return True
    cdef double right_value = node.mean - excess / right_weight_of(node, left_weight)
    return is_monotonic(node, node.mean + excess / left_weight, right_value, direction)
