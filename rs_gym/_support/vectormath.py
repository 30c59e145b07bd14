"""Elementary functions in plain arithmetic, because a call to libm stops a loop vectorising."""

import math

import numpy as np

from rs_gym._support.compiling import inlined

_LN2 = math.log(2)
_SQRT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inlined
def log(x: float) -> float:
    """ln x for a positive, finite, normal x, to 1e-12."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _SQRT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)
    # ln m = 2 atanh((m − 1) / (m + 1)), with m between √½ and √2
    s = (mantissa - 1) / (mantissa + 1)
    q = s * s
    series = 1 + q * (1 / 3 + q * (1 / 5 + q * (1 / 7 + q * (1 / 9 + q * (1 / 11 + q * (1 / 13))))))
    return np.int32(exponent) * _LN2 + 2 * s * series


@inlined
def exp(x: float) -> float:
    """eˣ to a relative 1e-8, with x held between −700 and 700."""
    x = min(max(x, -700.0), 700.0)
    exponent = np.floor(x * (1 / _LN2) + 0.5)
    r = x - exponent * _LN2
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    return series * np.int64((np.int64(np.int32(exponent)) + 1023) << 52).view(np.float64)


@inlined
def normal_cdf(z: float) -> float:
    """Φ(z) to 2e-7, by formula 26.2.19 of Abramowitz and Stegun."""
    x = min(abs(z), 40.0)
    high = 0.0000380036 + x * (0.0000488906 + x * 0.0000053830)
    p = 1 + x * (0.0498673470 + x * (0.0211410061 + x * (0.0032776263 + x * high)))
    p *= p
    p *= p
    p *= p
    tail = 0.5 / (p * p)
    return 1 - tail if z > 0 else tail


@inlined
def squared_gap(leader_mean: float, mean: float, leader_var: float) -> float:
    """(m_b − m)², kept a hair above 0 so that tied alternatives still differ by their variances."""
    return max((leader_mean - mean) ** 2, 1e-20 * leader_var)
