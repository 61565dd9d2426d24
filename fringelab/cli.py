"""The command line: arguments in, calls out."""

import argparse
import io
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import fringelab as fl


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
    from fringelab.report.page import write_report
    from fringelab.report.tables import cell_text

    maps, seed = fl.map_set(options.maps), SEED if options.seed is None else options.seed
    name = Path(options.maps).resolve().name if maps.kind == "own" else maps.kind
    out = options.out or Path("results", f"{name}-{options.pairs}-pairs-seed-{seed}")
    study = fl.reproduce(maps, options.pairs, seed, out=out, overwrite=options.overwrite)
    report = write_report(study, out)
    print(f"Means for each search on {maps.name}, {options.pairs} pairs each, seed {seed}\n")
    print(study.table().drop(columns="maps").map(cell_text).to_string(index=False), "\n")
    for row in study.verdicts().itertuples():
        print(f"{row.id} ({row.case}): {row.verdict}.", row.evidence if row.id == "C1" else "")
    print(f"\nThe runs date from {study.runs.attrs['provenance']['created']}. Report: {report}")
    return 0


def run(options: argparse.Namespace) -> int:
    from fringelab.experiments.scenarios import disagreements

    if options.out.suffix.lower() != ".csv":
        raise ValueError(f"--out must end in .csv, unlike {options.out}")
    scenarios = fl.Scenarios(options.scenarios, options.maps)
    with _executor(options.jobs, options.scheduler) as executor:
        path = fl.sweep(
            scenarios,
            [name.strip() for name in options.algorithms.split(",")],
            options.heuristic,
            repeats=options.repeats,
            max_expansions=options.max_expansions,
            executor=executor,
            out=options.out,
            overwrite=options.overwrite,
        )
    count = 0
    for count, line in enumerate(disagreements(path), 1):  # noqa: B007
        print(line, file=sys.stderr)
    verdict = f"{count:,} of its rows disagree" if count else "Every row agrees"
    print(f"The runs are in {path}. {verdict} with the published lengths.")
    return int(count > 0)


def path(options: argparse.Namespace) -> int:
    from fringelab.datasets.graphs import GRAPH_SUFFIXES
    from fringelab.search.methods import METHODS

    if options.algorithm not in METHODS:
        raise ValueError(
            f"unknown algorithm {options.algorithm!r}; choose from {', '.join(METHODS)}"
        )
    if options.picture and options.picture.resolve() == options.file.resolve():
        raise ValueError(f"the picture would replace the map {options.file}; give another name")
    is_graph = options.file.suffix.lower() in GRAPH_SUFFIXES
    space, ends, note = _open_graph(options) if is_graph else _open_map(options)
    keywords = {}
    if options.heuristic:
        if options.algorithm == "dijkstra":
            raise ValueError("dijkstra takes no heuristic")
        keywords["heuristic"] = options.heuristic
    search = partial(getattr(fl, options.algorithm), space, *ends, **keywords)
    result = search()
    print(f"{note}\nalgorithm: {result.algorithm}\nstatus: {result.status}")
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


def _open_map(options: argparse.Namespace) -> tuple[Any, list[Any], str]:
    if options.weight is not None or options.directed is not None:
        raise ValueError("--weight, --unweighted and --directed are for graphs, not maps")
    cells = []
    for text in (options.source, options.target):
        if not (match := re.fullmatch(r"\s*\(?\s*(-?\d+)\s*,\s*(-?\d+)\s*\)?\s*", text)):
            raise ValueError(f"{text!r} is not a cell; write it as X,Y")
        cells.append((int(match[1]), int(match[2])))
    moves = options.moves or "movingai"
    grid = fl.read_map(options.file, moves)
    return grid, cells, f"map: {grid.width}x{grid.height}, {moves} moves"


def _open_graph(options: argparse.Namespace) -> tuple[Any, list[Any], str]:
    if options.moves:
        raise ValueError("--moves is for maps, not graphs")
    graph = fl.read_graph(options.file, options.weight, options.directed)
    by_text = {str(node): node for node in graph}
    ends = [by_text.get(text, text) for text in (options.source, options.target)]
    kind = "directed" if graph.is_directed() else "undirected"
    weight = graph.graph["weight_attribute"] or "none, so every edge costs 1"
    lacking = sum(cost is None for *_, cost in graph.edges(data="weight"))
    if graph.graph["weight_attribute"] and lacking:
        weight += f" ({lacking} edges lack it, and cost 1)"
    note = f"graph: {kind}, {len(graph)} nodes, {len(graph.edges)} edges\nweight: {weight}"
    return fl.freeze(graph), ends, note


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
    sub.add_argument("--out", type=Path, metavar="DIR", help="default: a folder in results/")
    sub.add_argument("--overwrite", **overwrite)

    sub = command(run, "run Moving AI scenarios, and check the published lengths")
    sub.add_argument("scenarios", nargs="+", type=Path, metavar="SCEN", help="files or folders")
    sub.add_argument(
        "--algorithms", default="fringe,astar", metavar="A,B", help="default: fringe,astar"
    )
    sub.add_argument("--heuristic", **heuristic)
    sub.add_argument("--repeats", type=positive, default=1, metavar="N", help="timings of each")
    sub.add_argument("--max-expansions", type=positive, metavar="N")
    sub.add_argument("--maps", type=Path, metavar="DIR", help="if not near the scenarios")
    workers = sub.add_mutually_exclusive_group()
    workers.add_argument(
        "--jobs", type=positive, default=1, metavar="N", help="cores to use (default: 1)"
    )
    workers.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster")
    sub.add_argument("--out", type=Path, required=True, metavar="FILE.csv")
    sub.add_argument("--overwrite", **overwrite)

    sub = command(path, "find one path on a map, image or graph")
    sub.add_argument("file", type=Path, help=".map, .png, .bmp, .graphml, .csv or .tsv")
    sub.add_argument("source", help="X,Y on a map, or a node's name")
    sub.add_argument("target")
    sub.add_argument("--algorithm", default="fringe", metavar="NAME", help="default: fringe")
    sub.add_argument("--heuristic", **heuristic)
    sub.add_argument("--moves", choices=["movingai", "tiles", "octiles"], help="default: movingai")
    weights = sub.add_mutually_exclusive_group()
    weights.add_argument("--weight", metavar="NAME", help="the attribute that holds the costs")
    weights.add_argument(
        "--unweighted", dest="weight", action="store_const", const=False, help="every edge costs 1"
    )
    sub.add_argument("--directed", action=argparse.BooleanOptionalAction, help="for an edge list")
    sub.add_argument(
        "--picture", type=Path, metavar="FILE", help="draw the search: .png, .pdf or .svg"
    )

    command(fetch, "download and check the paper's 120 maps")
    return parser
