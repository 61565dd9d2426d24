"""The readers: files as people save them, broken files, and fuzzing."""

import contextlib
import shutil

import networkx as nx
import numpy as np
import pytest
from helpers import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import fringelab as fl

MAP = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"
SCENARIO = "version 1\n0\ta.map\t3\t2\t0\t0\t2\t0\t4.0\n0\ta.map\t3\t2\t0\t0\t0\t1\t1\n"
EDGES = "source,target,weight\na,b,1.5\nb,NA,2\n"
HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last newline": str.rstrip,
    "spaces": lambda text: text.replace("\t", "  ").replace(",", " , "),
    "tabs": lambda text: text.replace(" ", "\t").replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "capitals": lambda text: (
        text.replace("version", "Version")
        .replace("height", "HEIGHT")
        .replace("\nmap", "\nMap")
        .replace("source,target,weight", "Source,TARGET,Weight")
    ),
    "order": lambda text: text.replace("height 2\nwidth 3", "width 3\nheight 2"),
}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize("habit", HABITS)
def test_files_as_people_save_them(write, habit):
    change = HABITS[habit]
    grid = fl.read_map(write("a.map", change(MAP)))
    assert grid.free.tolist() == [[True, False, True], [True, True, True]]
    rows = fl.read_scenario(write("a.scen", change(SCENARIO)))
    assert rows[["target", "published"]].values.tolist() == [[(2, 0), 4], [(0, 1), 1]]
    assert rows.map_path.notna().all()
    G = fl.read_graph(write("a.csv", change(EDGES)))
    assert list(G.edges(data="weight")) == [("a", "b", 1.5), ("b", "NA", 2)]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("b.map", MAP.replace("...", ".."), "line 6: the row has 2 cells"),
        ("b.map", MAP + "...\n", "line 7: too many rows"),
        ("b.map", MAP[:-4], "line 5: too few rows"),
        ("b.map", MAP.replace("@", "#"), "line 5: unknown terrain letter '#' in column 2"),
        ("b.map", MAP.replace("@", " "), "line 5: unknown terrain letter ' '"),
        ("b.map", MAP.replace("height 2", "height 1000000000"), "line 2: .*268,435,456"),
        ("b.map", MAP.replace("height 2\n", ""), "line 3: the header has no height"),
        ("b.map", MAP.replace("width 3", "width 3\nwidth 4"), "line 4: a second"),
        ("b.map", MAP.encode("utf-16"), "UTF-8"),
        ("b.map", "", "ends before"),
        ("b.png", "not a picture", "PNG or BMP"),
        ("b.scen", SCENARIO.replace("4.0", "4,0"), "line 2: .*decimal point"),
        ("b.scen", SCENARIO.replace("\t4.0", ""), "line 2: .*9 fields"),
        ("b.scen", SCENARIO.replace("4.0", "4.0\t7"), "line 2: .*not 10"),
        ("b.scen", SCENARIO.replace("4.0", "nan"), "line 2: the length"),
        ("b.scen", SCENARIO.replace("3\t2\t0", "6\t4\t0"), "line 2: .*6x4.*3x2"),
        ("b.scen", SCENARIO.replace("2\t0\t4.0", "3\t0\t4.0"), r"line 2: cell \(3, 0\) is off"),
        ("b.scen", SCENARIO.replace("version 1", "version 2"), "line 1"),
        ("b.scen", "version 1\n", "no problems"),
        ("b.csv", EDGES.replace(",", ";").replace("1.5", "1,5"), "line 2: .*decimal point"),
        ("b.csv", EDGES.replace("1.5", "1,5"), "line 2: .*decimal point"),
        ("b.csv", EDGES.replace(",2", ""), "line 3: the row has 2 fields"),
        ("b.csv", EDGES.replace(",2", ","), "line 3: .*empty"),
        ("b.csv", EDGES.replace(",2", ",-2"), "line 3: .*'-2'"),
        ("b.csv", EDGES.replace("weight", "minutes"), "'minutes'.*--weight"),
        ("b.csv", EDGES + "b,a,9\n", "line 2: .*--directed"),
        ("b.csv", "a,b,1\nb,c,2\n", "line 1: the header must name"),
        ("b.csv", "", "empty"),
        ("b.graphml", "<graphml>\n<graph>", "line 2: broken XML"),
        ("b.graphml", "<a/>", "not valid GraphML"),
    ],
)
def test_a_broken_file_gets_one_line(write, name, text, message):
    write("a.map", MAP)
    with pytest.raises(fl.FileFormatError, match=f"{name}.*{message}") as caught:
        read(write(name, text))
    assert "\n" not in str(caught.value)


def read(path):
    readers = {".map": fl.read_map, ".png": fl.read_map, ".scen": fl.read_scenario}
    return readers.get(path.suffix, fl.read_graph)(path)


@pytest.mark.parametrize(("name", "text"), [("f.map", MAP), ("f.scen", SCENARIO), ("f.csv", EDGES)])
@settings(max_examples=300)
@given(data=st.data())
def test_fuzzed_files_are_read_whole_or_refused(write, name, text, data):
    write("a.map", MAP)
    pieces = st.sampled_from([*"\n\r\t ,;.@-09e\"'/\0\ufeff\u0663", "", "9" * 5000, "map", "nan"])
    for _ in range(data.draw(st.integers(1, 4))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(pieces) + text[at + data.draw(st.integers(0, 2)) :]
    with contextlib.suppress(fl.FileFormatError):
        result = read(write(name, text))
        lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
        if name == "f.map":
            assert len(result) == "".join(lines[-result.height :]).count(".")
        elif name == "f.scen":
            assert len(result) == sum("version" not in line for line in lines)
        elif '"' not in text:
            assert len(result.edges) == sum(bool(line.strip(", \t")) for line in lines) - 1


def test_the_right_map_is_found_among_namesakes(write, tmp_path):
    scenario = write("scenarios/set/a.scen", SCENARIO.replace("a.map", "maps\\my set\\a.map"))
    assert fl.read_scenario(scenario).map_path.isna().all()
    write("scenarios/set/a.map", "height 1\nwidth 1\nmap\n.")
    right = write("maps/my set/a.map", MAP)
    assert set(fl.read_scenario(tmp_path).map_path) == {str(right)}
    moved = shutil.move(tmp_path / "maps", tmp_path / "elsewhere")
    assert fl.read_scenario(scenario, moved).map_path[0].endswith("a.map")


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "I;16", "transparent", "bmp"])
def test_images(tmp_path, mode):
    free = np.array([[True, False, True], [True, True, True]])
    image, path = Image.fromarray(free), tmp_path / ("a.BMP" if mode == "bmp" else "a.png")
    if mode == "transparent":  # black ink on nothing
        image = Image.merge("LA", [Image.new("L", (3, 2)), Image.fromarray(~free).convert("L")])
    elif mode == "I;16":
        image = Image.fromarray(np.where(free, 65535, 900).astype(np.uint16))
    elif mode != "bmp":
        image = image.convert(mode)
    image.save(path)
    assert (fl.read_map(path).free == free).all()


def test_a_grey_area_is_ambiguous(tmp_path):
    image = Image.new("L", (30, 30), 255)
    image.paste(205, (4, 6, 9, 11))
    image.save(tmp_path / "a.png")
    with pytest.raises(fl.FileFormatError, match=r"\(5, 7\) is grey"):
        fl.read_map(tmp_path / "a.png")


def test_graphml_with_numbers_as_strings():
    G = fl.read_graph(DATA / "streets.graphml", "travel_time")
    plain = nx.read_graphml(DATA / "streets.graphml")
    expected = nx.dijkstra_path_length(
        plain,
        "1012",
        "1075",
        lambda u, v, ways: min(float(w["travel_time"]) for w in ways.values()),
    )
    assert type(G) is nx.MultiDiGraph
    assert fl.fringe(G, 1012, 1075, "great_circle").cost == pytest.approx(expected)
    with pytest.raises(fl.FileFormatError, match="travel_time"):
        fl.read_graph(DATA / "streets.graphml")


def test_graphml_defaults_apply(tmp_path):
    G = nx.Graph([("a", "b"), ("b", "c", {"weight": 2})], edge_default={"weight": 7})
    nx.write_graphml(G, tmp_path / "a.graphml")
    assert fl.fringe(fl.read_graph(tmp_path / "a.graphml"), "a", "c").cost == 9


def test_edge_lists(write):
    path = write("a.csv", "km,to,from,note\n5,2,1,\n3,2,1,x\n9,1,2,\n")
    G = fl.read_graph(path, "KM", directed=True)
    assert (fl.fringe(G, 1, 2).cost, fl.fringe(G, 2, 1).cost) == (3, 9)
    assert fl.fringe(fl.read_graph(path, "km", directed=False), 2, 1).cost == 3
    assert fl.fringe(fl.read_graph(path, False, directed=True), 2, 1).cost == 1
    assert fl.read_graph(write("c.csv", "Source,Target,Type\na,b,Directed\n")).is_directed()
    assert list(fl.read_graph(write("b.csv", "u,v\n007,7\n"))) == ["007", "7"]


def test_a_letter_that_has_a_cost_is_passable(write):
    def cost(row, costs):
        path = write("a.map", f"height 1\nwidth 3\nmap\n{row}")
        return fl.astar(fl.read_map(path, costs=costs), (0, 0), (2, 0)).cost

    assert cost("ABA", {"A": 1, "B": 2}) == cost(".T.", {"T": 2}) == cost(".].", {"]": 2}) == 3
    assert cost(".T.", {"S": 2}) == cost(".#.", {"#": np.inf}) == cost(".W.", {"W": 2}) == np.inf
    with pytest.raises(ValueError, match="unknown terrain letter 'é'"):
        fl.Grid(".é?", costs={"?": 2})
    with pytest.raises(ValueError, match="one ASCII character"):
        fl.Grid("...", costs={"swamp": 2})
