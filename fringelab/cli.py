"""The command line: arguments in, calls out."""

import argparse
import difflib
import heapq
import io
import itertools
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import fringelab as fl
from fringelab.datasets.files import GRAPH_SUFFIXES, as_path, files_among, suffix, wrong_format

FEW_COSTS = 10  # plain Fringe is the default while no move costs more units than this


class Query(NamedTuple):
    """What `path` is to search."""

    space: Any
    ends: list[Any]
    most_expensive_move: float
    description: str


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 on success, 1 if a row disagrees or there is no path, and 2 on an error."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the console lacks is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return options.command(options)
    except (OSError, ValueError, OverflowError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        print(f"fringelab: {message}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nfringelab: stopped; the same command carries on", file=sys.stderr)
        return 130


def reproduce(options: argparse.Namespace) -> int:
    from fringelab.experiments.cig05 import SEED
    from fringelab.figures.report import write_report
    from fringelab.figures.tables import cell_text

    maps, seed = fl.map_set(options.maps), SEED if options.seed is None else options.seed
    name = as_path(options.maps).resolve().name if maps.kind == "own" else maps.kind
    out = options.out or Path("results", f"{name}-{options.pairs}-pairs-seed-{seed}")
    if options.maps not in (None, "paper", "generated"):
        written = [file for form in ("*.csv*", "*.html", "figures") for file in out.glob(form)]
        _protect(files_among(as_path(options.maps).iterdir(), ".map"), written)
    study = fl.reproduce(maps, options.pairs, seed, out=out, overwrite=options.overwrite)
    report = write_report(study, out)
    print(f"Means for each search on {maps.name}, {options.pairs} pairs each, seed {seed}\n")
    print(study.table().drop(columns="maps").map(cell_text).to_string(index=False), "\n")
    for row in study.verdicts().itertuples():
        print(f"{row.id} ({row.case}): {row.verdict}.", row.evidence if row.id == "C1" else "")
    print(f"\nThe runs date from {study.runs.attrs['provenance']['created']}. Report: {report}")
    return 0


def run(options: argparse.Namespace) -> int:
    from fringelab.datasets.scenarios import problems
    from fringelab.experiments.scenarios import disagreements

    if options.out.suffix.lower() != ".csv":
        raise ValueError(f"--out must end in .csv, unlike {options.out}")
    scenarios = fl.Scenarios(options.scenarios, options.maps, options.jump_points)
    maps = (row.map_path for file in scenarios.files for row in problems(file, options.maps))
    forms = ("{}", "{}.json", "{}.parts", ".{}.lock")
    written = [options.out.with_name(form.format(options.out.name)) for form in forms]
    _protect(itertools.chain(scenarios.files, (Path(file) for file in maps if file)), written)
    with _executor(options.jobs, options.scheduler) as executor:
        path = fl.sweep(
            scenarios,
            [name.strip() for name in options.algorithms.split(",")],
            options.heuristic,
            max_expansions=options.max_expansions,
            executor=executor,
            out=options.out,
            overwrite=options.overwrite,
            repeats=options.repeats,
        )
    count = 0
    for count, line in enumerate(disagreements(path), 1):  # noqa: B007
        print(line, file=sys.stderr)
    verdict = f"{count:,} of its rows disagree" if count else "Every row agrees"
    print(f"The runs are in {path}. {verdict} with the published lengths.")
    return int(count > 0)


def path(options: argparse.Namespace) -> int:
    from fringelab.datasets.dimacs import coordinates_file
    from fringelab.datasets.maps import is_map
    from fringelab.search import find

    search = options.algorithm and find(options.algorithm)
    if search and options.heuristic and not search.takes_heuristic:
        raise ValueError(f"{options.algorithm} takes no heuristic")
    is_graph = suffix(options.file) in GRAPH_SUFFIXES
    if not is_graph and not is_map(options.file):
        raise wrong_format(options.file, "map or a graph")
    if options.picture:
        endings = ("", ".pdf", ".svg", ".png")  # a name without one gets all three
        written = [Path(f"{options.picture}{ending}") for ending in endings]
        _protect(filter(None, [options.file, coordinates_file(options.file)]), written)
    query = _open_graph(options) if is_graph else _open_map(options)
    print(query.description)
    if not search:
        name, reason = _default_algorithm(query, options.heuristic)
        print(f"choice: {name}, because {reason}; --algorithm chooses another", flush=True)
        search = find(name)
    keywords = {"heuristic": options.heuristic} if options.heuristic else {}
    search = partial(search, query.space, *query.ends, **keywords)
    result = search()
    print(f"algorithm: {result.algorithm}\nstatus: {result.status}")
    if result.path:
        print(f"cost: {result.cost if isinstance(result.cost, int) else f'{result.cost:.12g}'}")
        print(f"length: {result.length}")
    for name, value in result.counters._asdict().items():
        print(f"{name}: {'unknown' if value is None else value}")
    if result.path:
        print("path:", *(node if is_graph else "{},{}".format(*node) for node in result.path))
    if options.picture:
        # After a very long search, the picture shows the path alone.
        traced = search(trace=result.counters.visited < 1_000_000)
        print("picture:", *fl.save_figure(fl.draw(traced), options.picture))
    return int(not result.path)


def fetch(options: argparse.Namespace) -> int:
    print(f"The paper's maps are in {fl.fetch()}, and their checksums match.")
    return 0


def _protect(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuse if an output, or a file in a folder of output, is an input under any name."""

    def identity(file: Path) -> tuple[int, int]:
        status = file.stat()
        return status.st_dev, status.st_ino

    real = [Path(os.path.realpath(output)) for output in outputs]
    files = [file for output in real for file in (output, *output.rglob("*")) if file.is_file()]
    if at_risk := set(map(identity, files)):
        for file in set(inputs):
            if identity(file) in at_risk:
                raise ValueError(f"the output would replace the input {file}; give another name")


def _default_algorithm(query: Query, heuristic: str | None) -> tuple[str, str]:
    """Fringe goes through its list once for each value of f, so it needs there to be few."""
    unit = query.space.unit
    if not unit or query.most_expensive_move > FEW_COSTS * unit:
        return "astar", "path costs take many values, which slows Fringe"
    if heuristic not in (None, "default", "zero", "landmarks", "perfect"):
        return "astar", "this heuristic may take many values, which slows Fringe"
    return "fringe", "path costs take few values"


def _open_map(options: argparse.Namespace) -> Query:
    if options.weight is not None or options.directed is not None or options.ends:
        raise ValueError("--weight, --unweighted, --directed and --ends are for graphs, not maps")
    moves = options.moves or "movingai"
    grid = fl.read_map(options.file, moves, options.costs, threshold=options.threshold)
    cells = [_cell(text) for text in (options.source, options.target)]
    terrain = max([1, *(cost for cost in (options.costs or {}).values() if cost < math.inf)])
    move = (grid.moves.diagonal or grid.moves.straight) * terrain
    description = f"map: {grid.width}x{grid.height}, {moves} moves"
    if options.jump_points:
        grid, move = fl.JumpPoints(grid), math.inf  # a jump may be of any length
        description += f"\njump points: {grid.bytes:,} bytes, made in {1000 * grid.seconds:.3g} ms"
    return Query(grid, cells, move, description)


def _cell(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*\(?\s*(-?\d+)\s*,\s*(-?\d+)\s*\)?\s*", text)):
        raise ValueError(f"{text!r} is not a cell; write it as X,Y")
    return int(match[1]), int(match[2])


def _open_graph(options: argparse.Namespace) -> Query:
    if options.moves or options.costs or options.threshold is not None or options.jump_points:
        raise ValueError("--moves, --costs, --threshold and --jump-points are for maps, not graphs")
    columns = options.ends.split(",") if options.ends else None
    graph = fl.read_graph(options.file, options.weight, options.directed, ends=columns)
    ends = [_find_node(graph, text, options.file) for text in (options.source, options.target)]
    costs = [cost for *_, cost in graph.edges(data="weight")]
    kind = "directed" if graph.is_directed() else "undirected"
    weight = graph.graph["weight_attribute"] or "none, so every edge costs 1"
    if lacking := costs.count(None):
        weight += f" ({lacking} edges lack it, and cost 1)"
    frozen = fl.freeze(graph)
    description = f"graph: {kind}, {len(graph)} nodes, {len(costs)} edges\nweight: {weight}"
    return Query(frozen, ends, frozen.edge_list()[2].max(initial=0), description)


def _find_node(graph: Any, text: str, file: Path) -> Any:
    """The node with this name, or else the only one with this label, name or id attribute."""
    from fringelab.datasets.edge_table import whole_number

    for node in (text, whole_number(text), str(whole_number(text) or text)):
        if node in graph:
            return node
    named: dict[str, set[Any]] = {}
    for node, data in graph.nodes(data=True):
        for name in (node, *(data[key] for key in ("label", "name", "id") if key in data)):
            named.setdefault(normalize("NFC", str(name)), set()).add(node)
    if len(nodes := named.get(normalize("NFC", text), set())) == 1:
        return nodes.pop()
    if nodes:
        choices = ", ".join(sorted(map(str, nodes))[:10])
        raise ValueError(f"{len(nodes)} nodes in {file} are called {text!r}; give one of {choices}")
    if graph and len(named) == len(graph) and all(isinstance(node, int) for node in graph):
        hint = f"its nodes are numbers from {min(graph)} to {max(graph)}"
        if (number := whole_number(text)) is not None:
            near = heapq.nsmallest(3, graph, key=lambda node: abs(node - number))
            hint += f", and the nearest are {', '.join(map(str, near))}"
    else:
        folded = {name.casefold(): name for name in named}
        if near := difflib.get_close_matches(text.casefold(), folded):
            hint = f"did you mean {' or '.join(repr(folded[name]) for name in near)}?"
        else:
            hint = f"it has {len(graph)} nodes, such as {', '.join(map(repr, [*named][:3]))}"
    raise ValueError(f"{file} has no node {text!r}; {hint}")


@contextmanager
def _executor(jobs: int, scheduler: str | None) -> Iterator[Executor | None]:
    if scheduler:
        try:
            from distributed import Client
        except ImportError:
            raise ValueError('--scheduler needs the "dask" extra: pip install ".[dask]"') from None
        with Client(scheduler) as client:
            yield client.get_executor(pure=False)
    elif jobs > 1:
        with ThreadPoolExecutor(jobs) as threads:  # compiled searches release the GIL
            yield threads
    else:
        yield None


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def letter_costs(text: str) -> dict[str, float]:
    pairs = (pair.strip().rsplit("=", 1) for pair in text.split(","))
    return {letter: int(cost) if cost.isdigit() else float(cost) for letter, cost in pairs}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="fringelab", description=fl.__doc__)
    parser.add_argument("--version", action="version", version=fl.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(function.__name__, help=text, description=text)
        sub.set_defaults(command=function)
        return sub

    overwrite: dict[str, Any] = {"action": "store_true", "help": "replace results that are there"}
    heuristic: dict[str, Any] = {"metavar": "NAME", "help": "such as landmarks or euclidean"}
    jumps: dict[str, Any] = {"action": "store_true", "help": "search a map by jumps (JPS+)"}

    sub = command(reproduce, "run the CIG 2005 experiment, and write a report")
    sub.add_argument(
        "--maps",
        metavar="DIR|paper|generated",
        help="default: the paper's, or offline the generated",
    )
    sub.add_argument(
        "--pairs", type=positive, default=100, metavar="N", help="for each map (default: 100)"
    )
    sub.add_argument("--seed", type=int, metavar="N", help="default: 2005")
    sub.add_argument("--out", type=as_path, metavar="DIR", help="default: a folder in results/")
    sub.add_argument("--overwrite", **overwrite)

    sub = command(run, "run Moving AI scenarios, and check the published lengths")
    sub.add_argument("scenarios", nargs="+", type=as_path, metavar="SCEN", help="files or folders")
    sub.add_argument(
        "--algorithms", default="fringe,astar", metavar="A,B", help="default: fringe,astar"
    )
    sub.add_argument("--heuristic", **heuristic)
    sub.add_argument(
        "--repeats", type=positive, metavar="N", help="timings of each search (default: as compare)"
    )
    sub.add_argument("--jump-points", **jumps)
    sub.add_argument("--max-expansions", type=positive, metavar="N")
    sub.add_argument("--maps", type=as_path, metavar="DIR", help="if not near the scenarios")
    workers = sub.add_mutually_exclusive_group()
    workers.add_argument(
        "--jobs", type=positive, default=1, metavar="N", help="cores to use (default: 1)"
    )
    workers.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    sub.add_argument("--out", type=as_path, required=True, metavar="FILE.csv")
    sub.add_argument("--overwrite", **overwrite)

    sub = command(path, "find one path on a map, image or graph")
    sub.add_argument(
        "file", type=as_path, help=f"a .map, a picture, or {', '.join(GRAPH_SUFFIXES)}"
    )
    sub.add_argument("source", help="X,Y on a map, or a node's name")
    sub.add_argument("target")
    sub.add_argument(
        "--algorithm",
        metavar="NAME",
        help="default: fringe if the costs take few values, else astar",
    )
    sub.add_argument("--heuristic", **heuristic)
    sub.add_argument("--jump-points", **jumps)
    sub.add_argument("--moves", choices=["movingai", "tiles", "octiles"], help="default: movingai")
    sub.add_argument(
        "--costs", type=letter_costs, metavar="S=3,T=5", help="of entering a map's cells, by letter"
    )
    sub.add_argument(
        "--threshold", type=float, metavar="N", help="block the pixels darker than N, out of 255"
    )
    sub.add_argument("--ends", metavar="A,B", help="the columns that hold an edge's two ends")
    weights = sub.add_mutually_exclusive_group()
    weights.add_argument("--weight", metavar="NAME", help="the attribute that holds the costs")
    weights.add_argument(
        "--unweighted", dest="weight", action="store_const", const=False, help="every edge costs 1"
    )
    sub.add_argument("--directed", action=argparse.BooleanOptionalAction, help="for an edge list")
    sub.add_argument(
        "--picture", type=as_path, metavar="FILE", help="draw the search: .png, .pdf or .svg"
    )

    command(fetch, "download and check the paper's 120 maps")
    return parser
