"""The optimiser's update, compiled, since NumPy would make a dozen passes over the parameters."""

import numpy as np
from numba import njit

from dragoman.arrays import Floats


@njit(cache=True, error_model="numpy")
def adamw_step(state: Floats, gradient: Floats, rate: float, kept: float, pace: float) -> None:
    """Update `state` [4, n] in place, by AdamW (Loshchilov and Hutter, 2019) in single precision.

    Its rows are the parameters, their running average, and the gradient's two moments. `kept` is
    what weight decay leaves of a parameter, and `pace` the new parameters' share of the average.
    """
    weights, average, m, v = state[0], state[1], state[2], state[3]
    for i, g in enumerate(gradient):
        m[i] += np.float32(0.1) * (g - m[i])
        v[i] += np.float32(0.01) * (g * g - v[i])
        step = np.float32(rate) * m[i] / (np.sqrt(v[i]) + np.float32(1e-4))
        weights[i] = weights[i] * np.float32(kept) - step
        average[i] += (weights[i] - average[i]) * np.float32(pace)
