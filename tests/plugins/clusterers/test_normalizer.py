import mpmath
import numpy as np
import pytest

from dragoman_plugins.clusterers.normalizer import log_normalizer


def by_quadrature(d, kappa):
    """1/c_d(κ) = area(S^(d−2)) · ∫ exp(κ cos θ) sin^(d−2) θ dθ, with no Bessel function."""
    with mpmath.workdps(25):
        kappa, power = mpmath.mpf(kappa), d - 2

        def log_integrand(angle):
            return kappa * mpmath.cos(angle) + mpmath.log(abs(mpmath.sin(angle)) ** power)

        mode = mpmath.acos(2 * kappa / (power + mpmath.hypot(power, 2 * kappa)))
        peak, reach = log_integrand(mode), 20 / mpmath.sqrt(kappa + d)
        knots = [max(mode - reach, 0), mode, min(mode + reach, mpmath.pi)]
        integral = mpmath.quad(lambda angle: mpmath.exp(log_integrand(angle) - peak), knots)
        half = mpmath.mpf(d - 1) / 2
        area = mpmath.log(2 * mpmath.pi**half) - mpmath.loggamma(half)
        return float(-area - peak - mpmath.log(integral))


# 99 and 101, and 201 and 203, lie on either side of the change of method.
@pytest.mark.parametrize("d", [2, 3, 30, 201, 203, 3000, 100_000])
def test_agrees_with_the_defining_integral(d):
    kappa = np.array([0.001, 1, 99, 101, 1000, 100_000])
    expected = [by_quadrature(d, value) for value in kappa]
    np.testing.assert_allclose(log_normalizer(d, kappa), expected, rtol=1e-13, atol=1e-9)


def test_one_dimension_is_a_coin():
    kappa = np.array([0, 0.5, 99, 101, 1e5])
    np.testing.assert_allclose(log_normalizer(1, kappa), -np.logaddexp(kappa, -kappa))


@pytest.mark.parametrize("d", [2, 3, 1000])
def test_no_concentration_is_uniform(d):
    area = 2 * mpmath.pi ** (d / 2) / mpmath.gamma(d / 2)
    assert log_normalizer(d, np.zeros(1))[0] == pytest.approx(-float(mpmath.log(area)))
