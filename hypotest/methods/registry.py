"""The tests, by the names that specs use. The order is only that of lists in reports.

Each is imported when first used, so that validating a spec does not wait for scipy.
"""

from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hypotest.core.claims import Claim
    from hypotest.methods.base import AnyMethod

METHODS = {
    "theorem-3.1": "hypotest.methods.theorems:Theorem31",
    "theorem-4.3": "hypotest.methods.theorems:Theorem43",
    "covariance": "hypotest.methods.covariance.method:Covariance",
    "finner": "hypotest.methods.finner.method:Finner",
    "independence": "hypotest.methods.independence.method:Independence",
    "rank": "hypotest.methods.rank.method:Rank",
    "instrument": "hypotest.methods.instrument:Instrument",
    "likelihood": "hypotest.methods.likelihood.method:Likelihood",
}


@cache
def method(name: str) -> "AnyMethod":
    found: AnyMethod = resolve_name(METHODS[name])(name)
    return found


def method_of(claim: "Claim") -> "AnyMethod":
    return method(claim.method.name)
