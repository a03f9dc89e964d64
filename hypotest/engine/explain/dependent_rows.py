"""How dependent rows could explain a failure, as a clause, with advice on settling it."""

from hypotest.core.claim_results import Assumption
from hypotest.core.claims import Claim
from hypotest.core.problem import Settings
from hypotest.core.text import listing, node_name, yaml_name, yaml_names

_IF_INDEPENDENT = "if the rows are independent"


def dependent_rows(assumption: Assumption, settings: Settings) -> tuple[str, str]:
    names, lines = listing(assumption.names), assumption.lines
    match assumption.cause:
        case "autocorrelated":
            return (
                f"rows that are near in {names} are alike, which can make unrelated series look "
                "related",
                _on_time(assumption, settings),
            )
        case "repeated-ids":
            return (
                f"rows that share a value of {names} may not be independent",
                f"Under `data`, add {lines}, or `cluster: none` {_IF_INDEPENDENT}.",
            )
        case "unused-weight":
            return (
                f"{names} is named like a sampling weight, and unequal sampling can relate "
                "variables that are unrelated in the population",
                f"Under `data`, add `weight: {yaml_name(names)}`, or `weight: none` if no weights "
                "are needed.",
            )
    why, mend = (
        (f"{names} seems to number imputed copies of the same rows", "Keep one imputation")
        if names
        else (
            "many rows repeat the same measurements exactly, as after a join",
            "Remove the copies",
        )
    )
    return (
        why,
        f"{mend} or, under `data`, name the column that they share as `cluster`. Add "
        f"`cluster: none` {_IF_INDEPENDENT}.",
    )


def _on_time(assumption: Assumption, settings: Settings) -> str:
    if settings.time:
        return (
            "Draw each variable's own lags, as in `x[t-1] -> x`, as far back as its memory goes, "
            f"and any trend or season as `{node_name(settings.time[0])} -> x`."
        )
    if assumption.lines:
        return f"Under `data`, add {assumption.lines}, or `time: none` {_IF_INDEPENDENT}."
    return (
        "To test it over time, keep one row for each even step, such as a day, and add "
        f"`time: {yaml_names(assumption.names)}` under `data`, with `unit` if there are several "
        f"series. Add `time: none` {_IF_INDEPENDENT}."
    )


def undrawn_time(assumption: Assumption, claim: Claim, settings: Settings) -> tuple[str, str]:
    is_assumed = bool(claim.timing and claim.timing.assumed)
    causes, advice = [], []
    if settings.step_name in assumption.names:
        causes.append("a trend or a season")
        advice.append(f"Draw any trend or season as `{node_name(settings.time[0])} -> x`.")
    if settings.unit and settings.unit in assumption.names:
        causes.append("lasting differences between the units")
        advice.append(
            f"Draw those of the units as `{node_name(settings.unit)} -> x`, or add "
            "`unit_effects: false` under `data` if they have none."
        )
    if is_assumed:
        causes.append("a slower cause")
        advice.append("Draw the lags that you believe, as in `x[t-2] -> y`.")
    held = listing([*assumption.names, *["more lags"] * is_assumed])
    return (
        f"it does not fail with {held} held fixed too, so {listing(causes, last='or')} could "
        "explain it",
        " ".join(advice),
    )
