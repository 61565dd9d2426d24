"""Pictures as maps."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import fringelab as fl

FREE = np.array([[True, False, True], [True, True, True]])


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "I;16", "transparent"])
def test_modes(tmp_path, mode):
    image = Image.fromarray(FREE)
    if mode == "transparent":  # black ink on nothing
        image = Image.merge("LA", [Image.new("L", (3, 2)), Image.fromarray(~FREE).convert("L")])
    elif mode == "I;16":
        image = Image.fromarray(np.where(FREE, 65535, 900).astype(np.uint16))
    else:
        image = image.convert(mode)
    image.save(tmp_path / "a.png")
    assert (fl.read_map(tmp_path / "a.png").free == FREE).all()


@pytest.mark.parametrize("ending", ["BMP", "jpg", "jpeg", "pgm", "gif", "tif", "webp", "tga"])
def test_formats(tmp_path, ending):
    free = FREE.repeat(7, 0).repeat(7, 1)
    Image.fromarray(free).convert("L").save(tmp_path / f"a.{ending}")
    assert (fl.read_map(tmp_path / f"a.{ending}").free == free).all()


def test_a_photograph_is_turned_as_a_viewer_shows_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # turn clockwise
    Image.fromarray(FREE).convert("L").save(tmp_path / "a.jpg", exif=exif, quality=100)
    assert fl.read_map(tmp_path / "a.jpg").free.tolist() == np.rot90(FREE, -1).tolist()


@pytest.mark.parametrize("colour", ["red", "lime", "blue", "yellow", "cyan", "magenta", "grey"])
@pytest.mark.parametrize("box", [(4, 6, 9, 11), (4, 6, 5, 7), (4, 6, 5, 30)])
def test_all_colours_are_alike_whatever_their_size(tmp_path, colour, box):
    image, path = Image.new("RGB", (30, 30), "white"), tmp_path / "a.png"
    image.paste("black", (20, 0, 22, 30))
    image.paste(colour, box)
    image.save(path)
    with pytest.raises(fl.FileFormatError, match=r"\(4, 6\) is grey or coloured.*threshold=N"):
        fl.read_map(path)
    area = (box[2] - box[0]) * (box[3] - box[1])
    assert len(fl.read_map(path, threshold=50)) == 840
    assert len(fl.read_map(path, threshold=250)) == 840 - area


@pytest.mark.parametrize("unknown", [(205, 255), (205, 0), (127, 0)])
def test_one_unknown_cell_in_a_wall_is_no_soft_edge(tmp_path, unknown):
    pixels = np.full((5, 5, 2), 255, np.uint8)
    pixels[:, 2, 0] = 0
    pixels[2, 2] = unknown
    Image.fromarray(pixels).save(tmp_path / "a.png")
    with pytest.raises(fl.FileFormatError, match=r"\(2, 2\) is grey"):
        fl.read_map(tmp_path / "a.png")
    assert not fl.read_map(tmp_path / "a.png", threshold=250).free[:, 2].any()


def test_a_pixel_at_the_threshold_is_free(tmp_path):
    Image.fromarray(np.array([[0, 204, 205, 254]], np.uint8)).save(tmp_path / "a.pgm")
    assert list(fl.read_map(tmp_path / "a.pgm", threshold=205)) == [(2, 0), (3, 0)]
    with pytest.raises(fl.FileFormatError, match="no cell is free"):
        fl.read_map(tmp_path / "a.pgm", threshold=255)
    with pytest.raises(ValueError, match="from 1 to 255"):
        fl.read_map(tmp_path / "a.pgm", threshold=0.65)


def test_a_pens_soft_edge_is_rounded(tmp_path):
    image = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(image).line((30, -10, 330, 410), 0, 14)
    image = image.resize((100, 100))
    image.save(tmp_path / "a.png")
    assert 100 in np.asarray(image) // 50 * 50
    assert (fl.read_map(tmp_path / "a.png").free == (np.asarray(image) >= 128)).all()
