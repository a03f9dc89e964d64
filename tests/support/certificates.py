"""Check a likelihood certificate by brute force, as docs/methods/likelihood.md describes."""

import math
from collections import Counter
from itertools import product

import numpy as np


def statistic(certificate, rows):
    """`rows` are pairs of a row, as a mapping, and its count. The result is in nats."""
    sizes = [len(levels) for levels in certificate["levels"]]
    table = np.zeros(sizes)
    for row, count in rows:
        axes = zip(certificate["variables"], certificate["levels"], strict=True)
        matches = [[row[name] in own for own in levels] for name, levels in axes]
        if all(map(any, matches)):
            table[tuple(match.index(True) for match in matches)] += count
    shares = table / table.sum()
    free = sum(_log_likelihood(shares, v, range(v)) for v in certificate["members"])
    if "pairs" in certificate:
        bound = _two_copies(certificate, sizes, shares.ravel())
    elif "pieces" in certificate:
        bound = _one_copy(certificate, sizes, shares.ravel())
    else:
        bound = _log_likelihood(shares, certificate["members"][0], certificate["parents"][0])
    return table.sum() * (free - bound)


def _log_likelihood(shares, axis, given):
    joint, margin = Counter(), Counter()
    for cell in np.ndindex(shares.shape):
        stratum = tuple(cell[i] for i in given)
        joint[stratum, cell[axis]] += shares[cell]
        margin[stratum] += shares[cell]
    return sum(p * math.log(p / margin[stratum]) for (stratum, _), p in joint.items() if p)


def _scenarios(certificate, sizes, copies_of):
    slots = [
        (v, copies, values)
        for v, parents in zip(certificate["members"], certificate["parents"], strict=True)
        for copies in copies_of(v)
        for values in np.ndindex(*(sizes[p] for p in parents))
    ]
    return slots, [
        dict(zip(slots, filled, strict=True))
        for filled in np.ndindex(*(sizes[v] for v, _, _ in slots))
    ]


def _agreeing(certificate, sizes, scenario, members, copies):
    parents = dict(zip(certificate["members"], certificate["parents"], strict=True))
    return [
        number
        for number, cell in enumerate(np.ndindex(*sizes))
        if all(
            scenario[v, copies(v), tuple(cell[p] for p in parents[v])] == cell[v] for v in members
        )
    ]


def _one_copy(certificate, sizes, shares):
    pieces, cuts = certificate["pieces"], certificate["cuts"]
    assert np.allclose(np.sum([cut["shares"] for cut in cuts], 0)[shares > 0], 1, atol=1e-14)
    weights = np.zeros((len(pieces), len(shares)))
    for cut in cuts:
        groups = [set(pieces[i]["members"]) for i in cut["pieces"]]
        assert sum(map(len, groups)) == len(set().union(*groups))
        for cause in certificate["causes"]:
            assert sum(not group.isdisjoint(cause) for group in groups) <= 1
        weights[cut["pieces"]] += shares * cut["shares"]
    most = max(
        sum(
            piece["weights"][cell]
            for piece in pieces
            for cell in _agreeing(certificate, sizes, scenario, piece["members"], lambda _: 0)
        )
        for scenario in _scenarios(certificate, sizes, lambda _: [0])[1]
    )
    used, y, total = weights > 0, np.array([p["weights"] for p in pieces]), weights.sum()
    return weights[used] @ np.log(weights[used] / y[used]) + total * math.log(most / total)


def _two_copies(certificate, sizes, shares):
    causes, members = certificate["causes"], certificate["members"]
    own = {v: sum(2**i for i, cause in enumerate(causes) if v in cause) for v in members}
    swaps, y = range(2 ** len(causes)), np.array(certificate["pairs"])
    slots, scenarios = _scenarios(certificate, sizes, lambda v: sorted({s & own[v] for s in swaps}))

    def codes(chosen, swap=0):
        found = np.zeros(len(scenarios), int)
        for v, copies, values in chosen:
            found = found * sizes[v] + [s[v, copies ^ (swap & own[v]), values] for s in scenarios]
        return found

    def cells(scenario, copies):
        return _agreeing(certificate, sizes, scenario, members, lambda v: copies & own[v])

    scores = np.array([y[np.ix_(cells(s, 0), cells(s, swaps[-1]))].sum() for s in scenarios])
    for swapped in swaps[1:]:
        fixed = codes([slot for slot in slots if not own[slot[0]] & swapped])
        half = [slot for slot in slots if own[slot[0]] & swapped and not slot[1] & swapped]
        left, right = codes(half), codes(half, swapped)
        for square in certificate["squares"]:
            if sum(2**i for i in square["swapped"]) == swapped:
                vector = np.array(square["vector"])
                scores += (fixed == square["fixed"]) * vector[left] * vector[right]
    most = np.mean([scores[codes(slots, swap)] for swap in swaps], 0).max()
    y, shares = y[np.ix_(shares > 0, shares > 0)], shares[shares > 0]
    scale = np.ones(len(shares))
    for _ in range(20_000):
        scale = np.sqrt(scale * shares / (y @ scale))
    assert np.allclose(scale * (y @ scale), shares, rtol=1e-9)
    return shares @ np.log(scale) + math.log(most) / 2


def model_table(model, names):
    """The joint table of a fitted model's observed variables, state by state."""
    nodes = list(model)
    table = np.zeros([len(model[name].levels) for name in names])
    for values in product(*(range(len(model[node].levels)) for node in nodes)):
        at = dict(zip(nodes, values, strict=True))
        table[tuple(at[name] for name in names)] += math.prod(
            own.probabilities[(*(at[p] for p in own.parents), at[node])]
            for node, own in model.items()
        )
    return table
