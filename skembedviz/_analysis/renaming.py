"""The groups that a map shows: ours, with the names that the user gave to regions."""

from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from .descriptions import describe_named
from .groups import Named, Same, finer_topics, found_regions, named_clusters, naming_key
from .names import Name
from .study import Reading, Study
from .targets import Classes


def _from_mapping(found: Named, given: Mapping) -> dict[int, Any]:
    by_name = {name.text: region for region, name in enumerate(found.names)}
    names = {}
    for key, name in given.items():
        is_number = isinstance(key, Integral) and 0 <= int(key) < len(found.names)
        if not (is_number or key in by_name):
            raise ValueError(
                f"region_names has the key {key!r}, which is neither the number of a "
                f"region (0 to {len(found.names) - 1}) nor the name that we gave one. "
                "describe('region') lists both."
            )
        names[int(key) if is_number else by_name[key]] = name
    return names


def _from_function(
    study: Study, reading: Reading, function: Callable
) -> dict[int, Any]:
    """Ask once for each region, for it may be a paid call."""

    def ask() -> dict[int, Any]:
        frame = describe_named(study, reading, found_regions(study, reading), "region")
        return {region: function(line) for region, line in frame.iterrows()}

    key = "given names", Same(function), *naming_key(study, reading)
    return study.results.once(key, ask)


def _given_names(study: Study, reading: Reading) -> dict[int, str]:
    """Return the user's name of each region that has one."""
    given = reading.region_names
    if callable(given):
        names = _from_function(study, reading, given)
    else:
        names = _from_mapping(found_regions(study, reading), given or {})
    for region, name in names.items():
        if name is not None and not (isinstance(name, str) and name.strip()):
            raise ValueError(
                "region_names must give a region a name, or None to keep ours; region "
                f"{region} got {name!r:.60}."
            )
    return {region: name.strip() for region, name in names.items() if name is not None}


def named_groups(study: Study, grouping: str, reading: Reading) -> Named:
    """Return the clusters or the regions. Those of one name share a number."""
    source = study.region_source(reading)
    if source and (grouping == "region" or study.base is not None):
        labels, names = named_groups(source[0], grouping, source[1])
        return Named(study.borrowed(labels, reading), names)
    if grouping == "cluster":
        return named_clusters(study, reading)
    found = found_regions(study, reading)
    given = _given_names(study, reading)
    if not given:
        return found
    texts = [given.get(region, name.text) for region, name in enumerate(found.names)]
    renamed = [
        name if text == name.text and texts.count(text) == 1 else Name(text)
        for name, text in zip(found.names, texts, strict=True)
    ]
    firsts = np.array([*map(texts.index, texts), -1])
    return Named(firsts[found.labels], renamed)


def finer_names(study: Study, reading: Reading, count: int) -> Classes:
    """Return the names for a closer view.

    A region that the user named stays whole, and so does a part without words.
    """
    regions = named_groups(study, "region", reading)
    finer = finer_topics(study, reading, count)
    given = set(_given_names(study, reading).values())
    holders = regions.holders_of(finer.labels)
    codes = [
        len(regions.names) + topic
        if name.words and regions.names[holder].text not in given
        else holder
        for topic, (name, holder) in enumerate(zip(finer.names, holders, strict=True))
    ]
    labels = np.array([*codes, -1])[finer.labels]
    return Named(labels, [*regions.names, *finer.names]).classes()
