"""What is left of a pair's dependence after an additive regression on the variables held fixed.

It is quick, as one Gram matrix serves every claim. It is not safe: confounders that act jointly
leave a dependence too. So a small p-value here only sends the features on to `confirm`. The fit
gains terms only where it plainly lacks them, as what it misses would hide a dependence.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product

import numpy as np

from hypotest.core.claim_results import Pattern
from hypotest.stats.mixed.additive import AdditiveFit, Residual
from hypotest.stats.mixed.bases import Bases
from hypotest.stats.mixed.contrasts import Contrast, between_levels, of_pair, with_design_errors
from hypotest.stats.mixed.copies import exact_copies, is_fixed_by_ties
from hypotest.stats.mixed.lack_of_fit import acts_as_codes, tie_means
from hypotest.stats.mixed.scores import Features, Ranked, strata_of
from hypotest.stats.mixed.within import Within

# Of a claim's level. A kind that cannot apply leaves its share to the others.
_SHARES: dict[Pattern, float] = {
    "trend": 0.70,
    "groups": 0.70,
    "spread": 0.16,
    "spreads": 0.03,
    "modified": 0.08,
    "shape": 0.03,
}
# A lagged effect is nearly always a trend, which there gets 85%.
_SHARES_OVER_TIME: dict[Pattern, float] = _SHARES | {"trend": 1.7, "groups": 1.7}
# A fit that leaves fewer rows free, in number or as a share, says nothing.
_LEAST_FREE_ROWS, _LEAST_FREE_SHARE = 8, 0.25
# Claims come in the order of their separators, and each thread is at one.
_KEPT_FITS = 8


class _FixedByTiesError(Exception):
    """Its arguments are one of the pair, and the variable held fixed whose ties it shares."""


class Screen:
    """Unless it `fits_ties`, tied values of what is held fixed get no terms of their own."""

    def __init__(self, bases: Bases, *, is_over_time: bool = False, fits_ties: bool = True) -> None:
        self._bases, self._is_over_time, self._fits_ties = bases, is_over_time, fits_ties
        self.variable, self.design, self.rows = bases.variable, bases.design, bases.rows
        self._plain_fit = lru_cache(_KEPT_FITS)(partial(AdditiveFit, bases))

    def contrasts(self, pair: Sequence[str], given: Sequence[str]) -> list[Contrast]:
        """A trend, or a difference between groups, comes first. Too few rows give none.

        At most one of the pair may be wide. If the ties of a measurement fix one of them, those may
        be codes or copies. So the sets of tied rows are compared, as clusters.
        """
        try:
            return self._contrasts(pair, given)
        except _FixedByTiesError as error:
            fixed, held = error.args
        design = replace(self.design, clusters=self.variable(held).codes)
        between = Screen(Bases(self.variable, design), fits_ties=False)
        return [replace(each, tied=(fixed, held)) for each in between._contrasts(pair, given)]

    def _contrasts(self, pair: Sequence[str], given: Sequence[str]) -> list[Contrast]:
        wide = [name for name in given if self.variable(name).is_wide]
        levelled = [each for each in map(self.variable, pair) if each.is_wide]
        narrow = [name for name in pair if not self.variable(name).is_wide]
        if not (fitted := self._fitted(narrow, [n for n in given if n not in wide], wide)):
            return []
        fit, residuals = fitted
        if levelled:
            cells = self._within([*levelled, *map(self.variable, wide)])
            candidates = list(between_levels(fit, cells, *residuals))
        else:
            candidates = list(of_pair(fit, *residuals, wide=", ".join(wide)))
        if not candidates:
            # What is held fixed determines one of the pair, which leaves nothing to be related.
            return [Contrast(fit.association("trend", 0.0), fit, lambda: np.zeros((2, 0)))]
        tried: Counter[Pattern] = Counter()
        for each in candidates:
            tried[each.association.kind] += each.association.tried
        shares = _SHARES_OVER_TIME if self._is_over_time else _SHARES
        total = sum(shares[kind] for kind in tried)
        factors = {kind: count * total / shares[kind] for kind, count in tried.items()}
        contrasts = [replace(each, factor=factors[each.association.kind]) for each in candidates]
        return contrasts if self.design.is_simple else with_design_errors(contrasts)

    def _fitted(
        self, pair: Sequence[str], given: Sequence[str], wide: Sequence[str]
    ) -> tuple[AdditiveFit, list[Residual]] | None:
        within = self._within(list(map(self.variable, wide))) if wide else None
        fit = AdditiveFit(self._bases, given, within) if within else self._plain_fit(tuple(given))
        least = max(_LEAST_FREE_ROWS, _LEAST_FREE_SHARE * self.design.effective_rows)
        if fit.free_rows < least or self.design.units < 2:
            return None
        residuals = list(map(fit.left_of, pair))
        scores = {each.name: each.score for each in residuals if each.score is not None}
        joint = dict.fromkeys(factors for each in residuals for factors in each.joint)
        terms = list(map(fit.joint_effects.product, joint)) if fit.joint_effects else []
        ties = self._ties(pair, scores, given) if self._fits_ties else []
        smooth = [name for name in given if self.variable(name).is_smooth]
        cycles = ((held, self._bases.cycle(name, held)) for name in scores for held in smooth)
        waves = [w for held, peak in cycles if peak for w in self._bases.search(held).waves(peak)]
        if len(terms) + len(ties) + len(waves) > fit.free_rows - least:
            terms, ties, waves = [], [], []
        if within and scores:
            within = within.with_slopes(np.array(list(scores.values())), fit.held)
        if terms or ties or waves or within is not fit.within:
            fit = AdditiveFit(self._bases, given, within, terms, ties, waves)
            residuals = list(map(fit.left_of, pair))
        return (fit, residuals) if fit.free_rows >= _LEAST_FREE_ROWS else None

    def _ties(
        self, pair: Sequence[str], scores: Mapping[str, Features], given: Sequence[str]
    ) -> list[Features]:
        """Where a measurement's values act as codes. Among copies, that would hide everything."""
        found = []
        for held, (name, score) in product(given, scores.items()):
            if acts_as_codes(codes := self.variable(held), score, self.design):
                copies = exact_copies([self.variable(each) for each in (*pair, *given)])
                if copies is not None or is_fixed_by_ties(self.variable(name), score, codes):
                    raise _FixedByTiesError(name, held)
                found.append(tie_means(codes, score))
        return found

    def _within(self, variables: Sequence[Ranked]) -> Within:
        groups = strata_of(variables, self.rows)
        return Within.intercepts(groups, self.design, are_series=self._is_over_time)
