"""Signs that rows are not independent, in a way that could explain a claim's failure.

Only the rows' values are used, and never their order in the file.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

import numpy as np

from hypotest.core.arrays import Ints
from hypotest.core.claim_results import Assumption
from hypotest.core.text import yaml_names
from hypotest.core.timeline import Grouping, Timeline, Undeclared
from hypotest.methods.independence.ranks import RankedRows
from hypotest.methods.rows import KEPT_FOR_GAPS, Sample
from hypotest.stats.mixed.additive import AdditiveFit
from hypotest.stats.mixed.contrasts import Contrast, with_design_errors
from hypotest.stats.mixed.copies import LEAST_COPIED, exact_copies
from hypotest.stats.mixed.scores import Features, Ranked, curves, squares, whitener
from hypotest.stats.mixed.within import Within
from hypotest.stats.related_rows import InGroups, InSeries, RelatedRows

# A few groups, or a few turns of a slow series, say little of their own effect on a variance. So
# its estimated excess is taken this many times.
_CAUTION = 5
_CURVES = 4
# The correlation between the means of neighbouring blocks of time.
_MOST_SHARED = 0.5


@dataclass(frozen=True)
class Sign:
    """It may inflate a variance by `factor`. What its `groups` share cannot act within them."""

    assumption: Assumption
    factor: float
    groups: Ints | None = None


@dataclass(frozen=True)
class _Relation:
    """A smooth curve along `values` is the effect of a measurement, such as age."""

    assumption: Assumption
    rows: RelatedRows
    groups: Ints | None = None
    values: Ints | None = None


class DependentRows:
    def __init__(self, sample: Sample, undeclared: Undeclared | None = None) -> None:
        self.sample, self._data = sample, sample.dataset
        self._undeclared = undeclared or sample.dataset.undeclared
        self._repeats = cache(partial(_has_repeats, sample))
        self._relations = lru_cache(KEPT_FOR_GAPS)(self._relations_for)

    def always_open(self) -> Iterator[Assumption]:
        found = self._undeclared
        if found.weights:
            yield Assumption("unused-weight", found.weights[:1])
        if found.imputations:
            yield Assumption("repeated-rows", found.imputations[:1])
        if found.sampling_units:
            yield _by_cluster(found.sampling_units)

    @property
    def groupings(self) -> Sequence[Grouping]:
        return self._undeclared.groupings

    @property
    def has_relations(self) -> bool:
        return bool(self._timelines or self._undeclared.groupings)

    def signs(self, names: Sequence[str], contrasts: Sequence[Contrast]) -> Iterator[Sign]:
        """From the residuals of each of `contrasts`, or else from the variables themselves."""
        if not self.has_relations:
            return
        if not (screen := self.sample.view(RankedRows).screen_for(names)).rows:
            return
        sets = [(each.residuals(screen.rows), np.arange(2)) for each in contrasts]
        if not sets:
            scores = [
                screen.variable(name).scores for name in names if name not in self.sample.pooled
            ]
            owners = np.arange(len(scores)).repeat(list(map(len, scores)))
            sets = [(np.vstack(scores), owners)] if scores[1:] else []
        for each in self._relations(self.sample.gaps_in(names)):
            on_time = each.assumption.names if contrasts and each.values is not None else ()
            is_trend = not set(on_time).isdisjoint(names[:2])
            if excess := max((_excess(each, *one, is_trend) for one in sets), default=0.0):
                yield Sign(each.assumption, 1 + _CAUTION * excess, each.groups)

    @property
    def _timelines(self) -> Sequence[Timeline]:
        return [self._data.timeline] if self._data.timeline else self._undeclared.timelines

    def _relations_for(self, gaps: tuple[str, ...]) -> list[_Relation]:
        rows, found = self.sample.view(RankedRows).rows_for(gaps), []
        for timeline in self._timelines:
            is_declared, own = timeline is self._data.timeline, timeline.take(rows)
            lines = None if is_declared else timeline.lines
            assumption = Assumption("autocorrelated", timeline.time, lines=lines)
            together = InSeries(own.steps, np.zeros_like(own.units))
            values = own.steps if self._data.columns.keys() & set(own.time) else None
            found.append(_Relation(assumption, together, own.steps, values))
            is_covered = self._data.design.sampling.cluster or (
                is_declared and own.has_enough_units
            )
            if own.unit and not is_covered:
                found.append(_Relation(assumption, InSeries(own.steps, own.units), None, values))
        times = {name for each in self._timelines for name in each.time}
        for each in self._undeclared.groupings:
            codes, assumption = each.codes[rows], _by_cluster((each.name,))
            values = codes + 1 if each.is_numeric and each.name not in times else None
            found.append(_Relation(assumption, InGroups(codes), codes + 1, values))
        return found

    def without_copies(self, names: Sequence[str]) -> Sample | None:
        """One of each set of rows that are copies in these variables, or with every measurement."""
        measured = self.sample.continuous
        if not self._undeclared.may_have_copies or not measured[1:]:
            return None
        ranked = self.sample.view(RankedRows)
        if not len(ranked.rows_for(names)):
            return None
        sets = dict.fromkeys([frozenset(names), frozenset({*names, *measured})])
        each_ranked = cache(lambda name: ranked.with_gaps_ranked(name, names))
        found = (
            exact_copies(list(map(each_ranked, sorted(each))))
            for each in sets
            if all(map(self._repeats, each.intersection(measured)))
        )
        if (groups := next((each for each in found if each is not None), None)) is None:
            return None
        firsts = np.unique(groups, return_index=True)[1]
        data = self._data.take(self.sample.view(RankedRows).rows_for(names)[firsts])
        return Sample(replace(data, frequencies=np.ones_like(firsts)), self.sample.settings)


def _has_repeats(sample: Sample, name: str) -> bool:
    values = sample.dataset.columns[name].exact[sample.view(RankedRows).rows_for([name])]
    return len(np.unique(values)) <= (1 - LEAST_COPIED / 2) * len(values)


def _by_cluster(columns: tuple[str, ...]) -> Assumption:
    return Assumption("repeated-ids", columns, lines=f"`cluster: {yaml_names(columns)}`")


def _excess(relation: _Relation, features: Features, owners: Ints, is_trend: bool) -> float:
    """Where one of a pair `is_trend`, being the time itself, the other's memory is what counts."""
    excess = relation.rows.excess(features, owners)
    if relation.values is None or not excess:
        return excess
    if not is_trend and relation.assumption.cause == "autocorrelated":
        return excess
    along = Ranked(relation.values, is_ordered=True, is_continuous=True)
    terms = curves(along.quantiles, _CURVES).astype(np.float64)
    basis = whitener(terms @ terms.T, 1e-6 * terms.shape[1]) @ terms
    left = features - (features @ basis.T) @ basis
    return relation.rows.excess(left[[squares(left).argmax()] * 2] if is_trend else left, owners)


def p_despite(sign: Sign, contrast: Contrast) -> float:
    """The failure may survive the wider variance, or else a fit within the sign's groups."""
    fit, found = contrast.fit, contrast.association
    error = max(found.error, (sign.factor / fit.free_rows) ** 0.5)
    widened = replace(contrast, association=replace(found, error=error)).p
    if sign.groups is None or fit.within:
        return widened
    groups = np.unique(sign.groups, return_inverse=True)[1]
    within = AdditiveFit(fit.shared, fit.given, Within.intercepts(groups, fit.design))
    if within.free_rows < fit.free_rows / 4:
        return widened
    inner = replace(contrast, fit=within, left=None)
    first, second = inner.residuals(fit.design.rows)
    inner = replace(inner, association=replace(found, r=float(first @ second) / fit.design.rows))
    return min(widened, 2 * with_design_errors([inner])[0].p)


def has_independent_clusters(sample: Sample) -> bool:
    """Of data over time: the clusters are units, or blocks that outlast every series' memory."""
    timeline = sample.dataset.timeline
    if timeline is None or timeline.has_enough_units or sample.design.sampling.cluster:
        return True
    ranked = sample.view(RankedRows)
    screen, units = ranked.screen_for(()), timeline.units[ranked.rows_for(())]
    design, names = screen.design, sample.dataset.columns.keys() - sample.pooled.keys()
    if design.clusters is None or not names:
        return False
    scores = np.vstack([screen.variable(name).scores for name in sorted(names)])
    means = design.totals(design.weighted(scores)) / design.masses
    follows = np.diff(units[np.unique(design.clusters, return_index=True)[1]]) == 0
    shared = (means[:, 1:] * means[:, :-1]) @ follows / max(1, follows.sum())
    # A season leaves the means a pattern too, but one smaller than chance would.
    spread = np.maximum((means**2).mean(axis=1), design.units / design.rows)
    return bool((shared < _MOST_SHARED * spread).all())
