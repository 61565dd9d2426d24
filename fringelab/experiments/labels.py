"""What each run is of: names for people to read, and ids that tell apart things of one name.

An id is "recipe:data". The recipe is a built-in thing's own name, or else a hash of the code and
its settings. The data is a hash of all that it reads, and is left out where a name says it all.
A recipe may have other tables on each map, and is still one thing.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeAlias

import pandas as pd

from fringelab.compiled.identity import identity
from fringelab.core.heuristic import Heuristic, name_of
from fringelab.experiments.columns import NO_HEURISTIC, UNNAMED, By, group_numbers, names, varies
from fringelab.heuristics.choice import as_heuristic
from fringelab.search.names import ALGORITHMS

# An algorithm or a heuristic, or its name.
Named: TypeAlias = str | Callable[..., object]


def algorithm_id(algorithm: object) -> str:
    if ALGORITHMS.get(name_of(algorithm)) is algorithm:
        return name_of(algorithm)
    return _hashes(algorithm)


def heuristic_id(h: Heuristic) -> str:
    if h.is_built_in and h.factory is None:
        name, *settings = h.recipe
        return f"{name}:{identity(h.recipe)}" if settings else str(name)
    return _hashes(h.recipe)


def _hashes(thing: object) -> str:
    return f"{identity(thing, data=False)}:{identity(thing)}"


def tell_apart(runs: pd.DataFrame, by: By = None) -> pd.DataFrame:
    """The runs, with "#1", "#2" and so on after any name that has several things in a group.

    The numbers follow the order of the rows, so call this on a whole table before selecting
    from it. A second call changes nothing.
    """
    for column in ("algorithm", "heuristic"):
        if varies(runs, f"{column}_id", [*names(by), column]):
            runs = _numbered(runs, column, _things(runs, column), names(by))
    if "space_kind" in runs and runs["space_kind"].hasnans:
        kinds = runs["space_kind"].astype(object)
        known = kinds.groupby(_space_ids(runs).to_numpy()).transform("first")
        runs = runs.assign(space_kind=kinds.where(kinds.notna(), known.to_numpy()))
    return runs


def split(runs: pd.DataFrame, by: By, timed: bool) -> tuple[pd.DataFrame, list[str]]:
    """The runs told apart, and the columns to group by so that each group holds one thing.

    With `timed`, the engine is among them whenever the runs have more than one.
    """
    runs, by = tell_apart(runs, by), names(by)
    searched = runs[runs["status"] != "blocked"]
    keys = [*by, "algorithm"]
    keys += [name for name in ("heuristic", "space_kind") if varies(searched, name, by)]
    if varies(searched, "engine", [] if timed else by):
        keys.append("engine")
    keys = list(dict.fromkeys(keys))
    return tell_spaces_apart(runs, keys), keys


def tell_spaces_apart(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Where groups go by the space's name, number those spaces that would still share a group."""
    if "space" in keys and varies(runs, "space_id", keys):
        return _numbered(runs, "space", _space_ids(runs), keys)
    return runs


def label_of(runs: pd.DataFrame, thing: Named) -> str:
    """In runs that are told apart, the name of an algorithm or heuristic, given so or as itself."""
    known = list(dict.fromkeys([*runs["algorithm"].unique(), *runs["heuristic"].unique()]))
    if isinstance(thing, str):
        name = thing
        by_id = runs.loc[_ids(runs, "heuristic") == name, "heuristic"]  # a shrunk distance
        labels = [name] if name in known else list(by_id.unique())
    else:
        name = getattr(thing, "name", None) or name_of(thing)
        labels = _labels_of_function(runs, thing, name)
    if name in labels or len(labels) == 1:
        return name if name in labels else labels[0]
    if name in known or labels:
        raise ValueError(f"{name} has changed since its runs, or ran under two names; give a name")
    there_are = ", ".join(map(repr, known))
    raise ValueError(f"there are no runs of {name!r}; there are runs of {there_are}")


def identify(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs, with numbers for each one's `_space` and `_problem`, and the `_map` that it is on.

    A problem is a space's content and two ends. A map is what an interval treats as one
    independent sample: spaces with the same content, or with the same name, as one map has under
    two kinds of moves.
    """
    runs = runs.reset_index(drop=True)
    space, name = _space_ids(runs), runs["space"].astype("string").fillna("")
    unnamed = list(filter(UNNAMED.fullmatch, name.unique()))
    first_name = name.mask(name.isin(unnamed)).groupby(space).transform("first")
    maps = first_name.astype(object).where(first_name.notna(), space)
    ends = [pd.factorize(runs[end].astype(object))[0] for end in ("source", "target")]
    return runs.assign(
        _space=pd.factorize(space)[0],
        _problem=space.groupby([space, *ends], sort=False).ngroup(),
        _map=pd.factorize(maps)[0],
    )


def _space_ids(runs: pd.DataFrame) -> pd.Series:
    """A run without a `space_id` has only its space's name and kind to go by."""
    if "space_id" in runs and not runs["space_id"].hasnans:
        return runs["space_id"]
    known = runs.reindex(columns=["space_id", "space", "space_kind"]).astype(object)
    by_name = "named " + known["space"].map(str) + ", " + known["space_kind"].map(str)
    return known["space_id"].where(known["space_id"].notna(), by_name.to_numpy())


def _ids(runs: pd.DataFrame, column: str) -> pd.Series:
    """A run without an id has only its name to go by."""
    if f"{column}_id" not in runs:
        return runs[column]
    ids = runs[f"{column}_id"].astype(object)
    return ids.where(ids.notna() & (ids != NO_HEURISTIC), runs[column].to_numpy())


def _recipe(identifier: object) -> str:
    return str(identifier).partition(":")[0]


def _things(runs: pd.DataFrame, column: str) -> pd.Series:
    """Each run's recipe; or its whole id, if the recipe has two sets of data on one space."""
    ids = _ids(runs, column)
    table = pd.DataFrame({"name": runs[column], "space": _space_ids(runs), "id": ids})
    distinct = table.drop_duplicates()
    distinct = distinct.assign(recipe=distinct["id"].map(_recipe))
    distinct = distinct[distinct["id"] != distinct["recipe"]]  # a bare name says nothing of data
    ambiguous = set(distinct.loc[distinct.duplicated(["name", "space", "recipe"]), "recipe"])
    things = {each: each if _recipe(each) in ambiguous else _recipe(each) for each in ids.unique()}
    return ids.map(things)


def _numbered(runs: pd.DataFrame, column: str, things: pd.Series, by: list[str]) -> pd.DataFrame:
    table = pd.DataFrame({"label": runs[column], "thing": things, "group": group_numbers(runs, by)})
    distinct = table.drop_duplicates()
    ambiguous = distinct.loc[distinct.duplicated(["label", "group"]), "label"]
    shared = distinct.loc[distinct["label"].isin(ambiguous), ["label", "thing"]].drop_duplicates()
    if shared.empty:
        return runs
    shared = shared.astype(object)
    numbers = shared.groupby("label", dropna=False).cumcount() + 1
    shared["new"] = shared["label"].map(str) + " #" + numbers.map(str)
    table = table.astype(object).merge(shared, how="left")
    return runs.assign(**{column: table["new"].fillna(table["label"]).set_axis(runs.index)})


def _labels_of_function(runs: pd.DataFrame, thing: Named, name: str) -> list[str]:
    """The labels of the runs with its id; or else with its recipe; or else with its name alone."""
    wanted = {algorithm_id(thing)}
    with suppress(TypeError):  # it cannot be a heuristic
        wanted.add(heuristic_id(as_heuristic(thing)))
    known = [
        pair
        for column in ("algorithm", "heuristic")
        for pair in dict.fromkeys(zip(runs[column], _ids(runs, column), strict=True))
    ]
    exact = [label for label, each in known if each in wanted]
    alike = [label for label, each in known if _recipe(each) in map(_recipe, wanted)]
    by_name = [label for label, each in known if label == each == name]
    return list(dict.fromkeys(exact or alike or by_name))
