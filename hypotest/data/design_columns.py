"""Columns whose names suggest weights, clusters or a time that the spec has not declared."""

import re
from collections.abc import Sequence

_SUBJECT = re.compile(
    r"(?:u?subj(?:ect)?|patient|participant|person|respondent|individual|household|family|student"
    r"|animal|user|customer)(?:id|identifier|no|nr|num|number|code|key)?"
    r"|(?:p|pt|pat|s|sub|hh|fam|u|e|case)?id|idcode|idno|ptno|patno|pidp|seqn|mrn"
)
_SAMPLING_UNIT = re.compile(r"(?:sdmv|v|p|var)?psu(?:id)?|cluster(?:id|no)?")
_STRATUM = re.compile(r"(?:sdmv|v|p|var)?stra(?:t|ta|tum)?(?:id)?|ststr")
# A plain `weight` or `wt` is as often a body's.
_SAMPLING_WEIGHT = re.compile(
    r"(?:samp(?:le|ling)?|survey|svy|final|design|person|per|hh|household|pop|llcp|p|d|an|ip)"
    r"(?:weights?|wgh?t|wt)|wgh?t|pw|ipw|pspwght|pwgtp|wtfa[a-z]?|wtss[a-z]*|wt[a-z]+\dyr"
)
_IMPUTATION = re.compile(r"imp(?:utation|licate)?(?:id|no|num|number)?|mim|mj")
# Each set is one time, with its longest step first.
_TIMES = (
    ("year|yr", "quarter|qtr", "month", "week", "day", "hour"),
    ("date|datetime|timestamp",),
    ("t|time|timestep|step|period|wave",),
)


def is_evident(name: str) -> bool:
    """Its name alone suggests that rows are related by it."""
    kinds = _SAMPLING_UNIT, _STRATUM, _SAMPLING_WEIGHT, _IMPUTATION
    return is_id(name) or any(_is(kind, name) for kind in kinds) or bool(times([name]))


def times(names: Sequence[str]) -> list[list[str]]:
    """Such as year and month, which make one time together."""
    found = ([[n for n in sorted(names) if _is(k, n)][:1] for k in kinds] for kinds in _TIMES)
    return [columns for each in found if (columns := [name for one in each for name in one])]


def is_subject(name: str) -> bool:
    return _is(_SUBJECT, name)


def is_imputation(name: str) -> bool:
    return _is(_IMPUTATION, name)


def sampling_units(names: Sequence[str]) -> tuple[str, ...]:
    """A survey's primary sampling unit, after the stratum within which it may be numbered."""
    units, strata = ([n for n in names if _is(kind, n)][:1] for kind in (_SAMPLING_UNIT, _STRATUM))
    return (*strata, *units) if units else ()


def sampling_weights(names: Sequence[str]) -> list[str]:
    return [name for name in names if _is(_SAMPLING_WEIGHT, name)]


def possible_weights(names: Sequence[str]) -> list[str]:
    return [name for name in names if _words(name) in (["weight"], ["weights"], ["wt"], ["w"])]


def is_id(name: str) -> bool:
    words = _words(name)
    return _is(_SUBJECT, name) or "id" in words[:1] + words[-1:]


def _is(kind: re.Pattern[str] | str, name: str) -> bool:
    return bool(re.fullmatch(kind, "".join(_words(name))))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]
