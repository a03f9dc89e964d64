"""Answers from the definitions: textbook scores in mpmath, summed over a list of every DAG."""

import math
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, permutations, product

import mpmath
import numpy as np

DIGITS = 60


def log_likelihood(counts, v, parents, score, ess):
    """Call it within `mpmath.workdps`."""
    by_parents = defaultdict(Counter)
    for row, count in zip(counts.codes.tolist(), counts.counts.tolist(), strict=True):
        by_parents[tuple(row[u] for u in parents)][row[v]] += count
    size = counts.sizes[v]
    cells = size * math.prod(counts.sizes[u] for u in parents)
    a = mpmath.mpf(ess) / cells if score == "bdeu" else mpmath.mpf(1)
    terms = Counter()
    for seen in by_parents.values():
        terms[size * a, seen.total()] -= 1
        terms.update((a, count) for count in seen.values())
    return mpmath.fsum(
        times * (mpmath.loggamma(start + count) - mpmath.loggamma(start))
        for (start, count), times in terms.items()
    )


def subsets(items):
    return [chosen for size in range(len(items) + 1) for chosen in combinations(items, size)]


@cache
def all_dags(n):
    """Each DAG as its parent sets; how many orders fit it; its arcs; and its paths."""
    orders = Counter()
    for order in permutations(range(n)):
        orders.update(product(*(subsets(sorted(order[: order.index(v)])) for v in range(n))))
    arcs = np.array([[[u in parents for parents in dag] for u in range(n)] for dag in orders])
    paths = arcs
    for _ in range(n):
        paths = paths | paths @ arcs
    return list(orders), np.array([*orders.values()]), arcs, paths


def average(n, log_score, prior, max_parents, barred=()):
    """Ancestor and arc probabilities, where `log_score(v, parents)` is a whole number of 2^-80."""
    dags, orders, arcs, paths = all_dags(n)
    allowed = arcs.sum(axis=1).max(axis=1) <= max_parents
    for tail, head in barred:
        allowed &= ~arcs[:, tail, head]
    dags = [dag for dag, keep in zip(dags, allowed, strict=True) if keep]
    logs = [sum(log_score(v, parents) for v, parents in enumerate(dag)) for dag in dags]
    best = max(logs)
    weights = np.array([math.exp((log - best) / 2**80) for log in logs])
    if prior == "order-modular":
        ways = np.array([math.comb(n - 1, size) for size in range(n)])
        weights *= orders[allowed] / ways[arcs[allowed].sum(axis=1)].prod(axis=1)
    weights /= math.fsum(weights)
    return tuple((found[allowed].T.copy() * weights).sum(axis=2).T for found in (paths, arcs))


def enumerated(counts, prior, score="bdeu", ess=1.0, max_parents=4, barred=()):
    @cache
    def log_score(v, parents):
        with mpmath.workdps(DIGITS + max(0, int(math.log10(ess)))):
            return int(log_likelihood(counts, v, parents, score, ess) * 2**80)

    return average(len(counts.variables), log_score, prior, max_parents, barred)


def normal_wishart(blocks, ess):
    """BGe as a log score, from each variable's columns of terms, by the textbook's formula."""
    rows = len(blocks[0])
    blocks = [np.linalg.qr(each - each.mean(axis=0))[0] * math.sqrt(rows) for each in blocks]

    @cache
    def log_evidence(variables):
        if not variables:
            return 0
        terms = mpmath.matrix(np.hstack([blocks[v] for v in variables]).tolist())
        size = terms.cols
        before, after = (mpmath.mpf(size + 1 + ess + seen) / 2 for seen in (0, rows - 1))
        gammas = (
            mpmath.loggamma(after - mpmath.mpf(j) / 2) - mpmath.loggamma(before - mpmath.mpf(j) / 2)
            for j in range(size)
        )
        scatter = mpmath.det(ess * mpmath.eye(size) + terms.T * terms)
        return mpmath.fsum(gammas) + before * size * mpmath.log(ess) - after * mpmath.log(scatter)

    @cache
    def log_score(v, parents):
        with mpmath.workdps(30):
            return int((log_evidence(tuple(sorted((*parents, v)))) - log_evidence(parents)) * 2**80)

    return log_score
