"""Columns whose names suggest weights or clusters that the spec has not declared."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from hypotest.data.readers.base import Reader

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
_MOST_CHECKED = 4
# Fewer different values make a grouping, such as a trial's arms, and not an ID.
_FEWEST_SUBJECTS, _FEWEST_OTHERS = 3, 10
# Repeats that could inflate a variance by less than this factor, even as exact copies, are let be.
_HARMLESS = 1.02


def repeated_id(readers: Sequence[Reader], taken: Collection[str]) -> str | None:
    """A column outside `taken` that is named like an ID and repeats its values across all files."""
    used = {name.casefold() for name in taken}
    names = [n for n in readers[0].header.names if _is_id(n) and n.casefold() not in used]
    for name in sorted(names, key=lambda n: (not _is(_SUBJECT, n), n))[:_MOST_CHECKED]:
        having = [reader for reader in readers if name in reader.header.names]
        hashes = np.concatenate([each.hashes(each.header.names.index(name)) for each in having])
        hashes.sort()
        is_new = hashes[1:] != hashes[:-1]
        if is_new.all():
            continue
        sizes = np.diff(np.flatnonzero(is_new), prepend=-1, append=len(is_new))
        fewest = _FEWEST_SUBJECTS if _is(_SUBJECT, name) else _FEWEST_OTHERS
        if len(sizes) >= fewest and sizes @ sizes > _HARMLESS * len(hashes):
            return name
    return None


def sampling_units(names: Sequence[str]) -> tuple[str, ...]:
    """A survey's primary sampling unit, after the stratum within which it may be numbered."""
    units, strata = ([n for n in names if _is(kind, n)][:1] for kind in (_SAMPLING_UNIT, _STRATUM))
    return (*strata, *units) if units else ()


def sampling_weights(names: Sequence[str]) -> list[str]:
    return [name for name in names if _is(_SAMPLING_WEIGHT, name)]


def possible_weights(names: Sequence[str]) -> list[str]:
    return [name for name in names if _words(name) in (["weight"], ["weights"], ["wt"], ["w"])]


def _is_id(name: str) -> bool:
    words = _words(name)
    return _is(_SUBJECT, name) or "id" in words[:1] + words[-1:]


def _is(kind: re.Pattern[str], name: str) -> bool:
    return bool(kind.fullmatch("".join(_words(name))))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)]
