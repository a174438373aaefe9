"""The Exchange method's inner loop."""

import numpy as np
from numba import njit

from dragoman.arrays import Floats, Ints


@njit(cache=True, nogil=True)
def descend(table: Floats, start: Ints, k: int, passes: int, min_gain: float) -> tuple[Ints, float]:
    """Descend from labels [n] that use all k clusters to a local minimum. Return it and its Φ.

    With S[c, x] = Σ_{y in c} d(x, y) and Φ_c = Σ_{x in c} S[c, x]/|c|, taking x out of a lowers Φ
    by (2·S[a, x] − Φ_a)/(|a| − 1), and putting it into b raises Φ by (2·S[b, x] − Φ_b)/(|b| + 1).
    So weighing an item's moves costs O(k), and making one costs O(n).
    """
    n, labels = len(start), start.copy()
    sums, sizes, spreads = np.zeros((k, n)), np.zeros(k), np.zeros(k)
    for x in range(n):
        sizes[labels[x]] += 1
        for y in range(n):
            sums[labels[x], y] += table[x, y]
    for x in range(n):
        spreads[labels[x]] += sums[labels[x], x] / sizes[labels[x]]
    for _ in range(passes):
        moved = False
        for x in range(n):
            old = new = labels[x]
            if sizes[old] == 1:
                continue
            fall = (2 * sums[old, x] - spreads[old]) / (sizes[old] - 1)
            rise = fall - min_gain
            for c in range(k):
                cost = (2 * sums[c, x] - spreads[c]) / (sizes[c] + 1)
                if cost < rise and c != old:
                    new, rise = c, cost
            if new != old:
                labels[x], moved = new, True
                spreads[old] -= fall
                spreads[new] += rise
                sizes[old] -= 1
                sizes[new] += 1
                for y in range(n):
                    sums[old, y] -= table[x, y]
                    sums[new, y] += table[x, y]
        if not moved:
            break
    return labels, spreads.sum()
