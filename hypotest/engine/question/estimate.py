"""The effect in the outcome's units, or the reason why there is no number."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from hypotest.core import limits
from hypotest.core.arrays import Floats
from hypotest.core.lags import split_lag
from hypotest.core.question import EffectEstimate
from hypotest.core.text import counted, listing
from hypotest.engine.explain.dependent_rows import dependent_rows
from hypotest.engine.findings import Findings
from hypotest.engine.time_effects import within_bias
from hypotest.methods.independence.ranks import RankedRows
from hypotest.methods.rows import Sample
from hypotest.stats.mixed.effect import NoVariationError, TooFewRowsError, coefficient
from hypotest.stats.monitoring import level_at

# An interval on clusters is often this much wider by chance.
_WIDER = 1.2


class _NoNumberError(Exception):
    pass


class Estimates:
    """Rival graphs often share a strategy."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self.of = findings, cache(self._estimated)

    def _estimated(self, roles: tuple[str, ...], adjust: tuple[str, ...]) -> EffectEstimate | str:
        """`roles` are the exposure, the outcome and any instrument."""
        whole, rows = self._findings.sample, self._findings.dependent_rows
        if sign := rows.evident_sign(() if whole.settings.time else roles, but_groups=True):
            why, advice = dependent_rows(sign, whole.settings)
            return f"It could mislead, as {why}. {advice}"
        try:
            found = _estimate(whole, roles, adjust)
            if grouped := rows.as_clusters(roles):
                wider = replace(_estimate(grouped[1], roles, adjust), clustered_by=grouped[0])
                return wider if wider.width > _WIDER * found.width else found
            return found
        except _NoNumberError as error:
            return str(error)
        except TooFewRowsError:
            held = f" with {counted(len(adjust), 'variable')} held fixed" * bool(adjust)
            return f"The rows or their clusters are too few to estimate it{held}."
        except NoVariationError:
            held = f" once {listing(adjust)} {'are' if adjust[1:] else 'is'} held fixed" * bool(
                adjust
            )
            return f"{listing([roles[0], *roles[2:]], last='or')} does not vary{held}."


def _estimate(whole: Sample, roles: Sequence[str], adjust: Sequence[str]) -> EffectEstimate:
    is_trait = split_lag(roles[0])[0] in whole.design.sampling.unchanging and whole.settings.unit
    sample = whole.alone([*roles, *adjust], "units" if is_trait else "blocks")
    if not sample.dataset.rows:
        raise TooFewRowsError
    ranked, settings = sample.view(RankedRows), sample.settings
    values = np.array([_numbers(name, sample)[ranked.rows_for(())] for name in roles])
    screen, error = ranked.screen_for(()), settings.alpha
    found = coefficient(
        values,
        list(map(screen.variable, adjust)),
        screen.design,
        level_at(error, whole.dataset.rows) if settings.monitor else error,
        are_series=sample.is_lagged,
    )
    bias = found.absorbed * within_bias([*roles, *adjust], sample) * found.scale
    low, high = (
        end if math.isfinite(end) else None for end in (found.low - bias, found.high + bias)
    )
    return EffectEstimate(
        found.value,
        low,
        high,
        screen.rows,
        found.varying,
        _two_levels(roles[0], sample),
        _two_levels(roles[1], sample),
        *((found.first_stage, found.strength) if roles[2:] else ()),
    )


def _two_levels(name: str, sample: Sample) -> tuple[str, ...]:
    column = sample.dataset.columns[name]
    has_two = not column.is_continuous and len(sample.levels[name]) == 2
    return sample.shown(name, sample.levels[name]) if has_two else ()


def _numbers(name: str, sample: Sample) -> Floats:
    """With two values, 0 and 1."""
    column = sample.dataset.columns[name]
    if sample.constant([name]):
        raise _NoNumberError(f"{name} never varies in the rows that have all the variables used.")
    if column.is_continuous:
        if not np.isfinite(column.exact).all():
            raise _NoNumberError(f"{name} has infinite values.")
        return np.asarray(column.exact, np.float64)
    rows = np.bincount(column.codes, sample.dataset.frequencies)
    if len(seen := np.flatnonzero(rows)) == 2:
        if not sample.can_name(rows[seen].min()):
            raise _NoNumberError(f"Under {limits.FEWEST_NAMED_ROWS} rows have one value of {name}.")
        return np.asarray(column.codes == seen[1], np.float64)
    try:
        numbers = np.array([float(level.replace(",", ".")) for level in column.levels])
    except ValueError:
        numbers = np.array([np.nan])
    if column.type == "nominal" or not np.isfinite(numbers).all():
        raise _NoNumberError(f"That takes a number or two levels, and {name} has more categories.")
    return np.asarray(numbers[column.codes])
