"""The probability of an ancestor relation before any data.

Both priors treat all variables alike, so only the sizes of sets matter.
"""

from math import comb

from hypotest.ancestors.parent_sums import size_prior
from hypotest.core.ancestry import Prior


def prior_probability(prior: Prior, n: int, max_parents: int) -> float:
    descendants = _uniform if prior == "uniform" else _order_modular
    return descendants(n, min(max_parents, n - 1)) / (n - 1)


def _order_modular(n: int, max_parents: int) -> float:
    """The mean number of descendants. Every order is equally likely."""
    weight = size_prior("order-modular", n).tolist()
    alpha = [sum(comb(k, j) * weight[j] for j in range(max_parents + 1)) for k in range(n)]
    # chance[u]: the source is placed, and u of the placed variables do not descend from it.
    chance: list[float] = []
    for placed in range(n):
        following = [0.0] * placed + [1 / n]
        for u, value in enumerate(chance):
            apart = alpha[u] / alpha[placed]
            following[u] += value * (1 - apart)
            following[u + 1] += value * apart
        chance = following
    return sum(value * (n - 1 - u) for u, value in enumerate(chance))


def _uniform(n: int, max_parents: int) -> float:
    """The mean number of descendants, by the sums of `uniform.py` in whole numbers."""
    alpha = [sum(comb(k, j) for j in range(max_parents + 1)) for k in range(n)]

    def layer(u: int, size: int) -> int:
        return -int((-alpha[u]) ** size)

    heads = [1]
    for k in range(1, n + 1):
        heads.append(sum(comb(k, u) * heads[u] * layer(u, k - u) for u in range(k)))
    tails = {n: 1}
    descendants = 0
    for u in reversed(range(n)):
        terms = {size: layer(u, size) * tails[u + size] for size in range(1, n - u + 1)}
        tails[u] = sum(comb(n - u, size) * term for size, term in terms.items())
        only_source = sum(comb(n - u - 1, size - 1) * term for size, term in terms.items())
        descendants += comb(n - 1, u) * heads[u] * only_source * (n - 1 - u)
    return descendants / heads[n]
