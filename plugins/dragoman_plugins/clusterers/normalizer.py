"""The von Mises-Fisher normalising constant, in logs.

At TF-IDF's dimensions the Bessel function I_ν leaves the range of a double, even as SciPy's scaled
`ive`. Both methods here give log(I_ν(κ)/κ^ν), which is finite down to κ = 0.
"""

import numpy as np
import scipy

from dragoman.arrays import Floats

# From this √(ν² + κ²) up, Debye's expansion errs by less than 1e-10. Below, the series is short.
_LARGE = 100
_SERIES_TERMS = 150
# U_j(p)/p^j for j = 0 … 4: coefficients in falling powers of p², and their denominator.
_DEBYE = (
    ([1], 1),
    ([-5, 3], 24),
    ([385, -462, 81], 1152),
    ([-425425, 765765, -369603, 30375], 414720),
    ([185910725, -446185740, 349922430, -94121676, 4465125], 39813120),
)


def log_normalizer(d: int, kappa: Floats) -> Floats:
    """Return log c_d(κ), where c_d(κ) = κ^ν/((2π)^(d/2)·I_ν(κ)) and ν = d/2 − 1: [k] → [k]."""
    order, kappa = d / 2 - 1, np.asarray(kappa, np.float64)
    large = np.hypot(order, kappa) >= _LARGE
    log_ratio = np.empty_like(kappa)
    log_ratio[large] = _debye(order, kappa[large])
    log_ratio[~large] = _series(order, kappa[~large])
    return -d / 2 * np.log(2 * np.pi) - log_ratio


def _series(order: float, kappa: Floats) -> Floats:
    """Sum the power series, in logs: I_ν(κ)/κ^ν = 2^−ν Σ_m (κ/2)^2m/(m!·Γ(m + ν + 1))."""
    special, m = scipy.special, np.arange(_SERIES_TERMS)
    powers = special.xlogy(2 * m, kappa[:, None] / 2)
    terms = powers - special.gammaln(m + 1) - special.gammaln(m + order + 1)
    return special.logsumexp(terms, axis=1) - order * np.log(2)


def _debye(order: float, kappa: Floats) -> Floats:
    """Evaluate Debye's uniform expansion, in logs.

    I_ν(κ)/κ^ν ≈ e^s/((ν + s)^ν·√(2πs)) · Σ_j U_j(p)/ν^j, with s = √(ν² + κ²) and p = ν/s. As
    U_j(p)/ν^j = (U_j(p)/p^j)/s^j, it needs only s to be large, not ν.
    """
    s = np.hypot(order, kappa)
    total = sum(
        np.polyval(coefficients, (order / s) ** 2) / denominator * s**-j
        for j, (coefficients, denominator) in enumerate(_DEBYE)
    )
    return s - order * np.log(order + s) - np.log(2 * np.pi * s) / 2 + np.log(total)
