"""Which cells of a picture are free."""

import warnings
from pathlib import Path

import numpy as np

from fringelab.datasets.files import FileFormatError

BLACK, WHITE = 48, 208  # lightness below the first is black, and from the second on is white
COLOURED = 64  # how far a pixel's channels may differ, for it to count as a shade of grey


def is_picture(path: Path) -> bool:
    from PIL import Image

    return Image.registered_extensions().get(path.suffix.lower()) in Image.OPEN


def free_cells(path: Path, threshold: float | None) -> np.ndarray:
    if threshold is not None and not 1 <= threshold <= 255:
        raise ValueError(f"threshold is a lightness from 1 to 255, not {threshold!r}")
    lowest, highest = channel_range(path)
    # Lightness as in HSL. Unlike luminance, it is the same for red, blue and yellow.
    lightness = lowest + (highest - lowest) // 2
    if threshold is None:
        threshold = 128
        unclear = _grey_areas(lightness) | (highest - lowest > COLOURED)
        if unclear.any():
            y, x = divmod(int(unclear.argmax()), unclear.shape[1])
            cause = (
                f"the pixel at {(x, y)} is grey or coloured (or is a transparent grey), with a "
                f"lightness of {lightness[y, x]} out of 255. Say --threshold N (in Python, "
                "threshold=N) to block every pixel that is darker than N"
            )
            raise FileFormatError(path, None, cause)
    if lightness.max() < threshold:
        cause = f"no cell is free: every pixel is darker than the threshold, {threshold}"
        raise FileFormatError(path, None, cause)
    return lightness >= threshold


def channel_range(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest of each pixel's red, green and blue, as seen on white paper.

    A transparent grey keeps its shade, since that is how ROS's `scale` mode saves an unknown cell.
    """
    from PIL import Image, ImageOps

    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        try:
            image = Image.open(file)
            ImageOps.exif_transpose(image, in_place=True)  # as a viewer shows it
            if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
                grey = (np.asarray(image) >> 8).clip(0, 255).astype(np.uint8)
                return grey, grey
            paper = Image.new("RGBA", image.size, "white")
            ink = image.convert("RGBA")
            colours = Image.alpha_composite(paper, ink).split()[:3]
        except (Image.DecompressionBombWarning, Image.DecompressionBombError):
            cause = f"the picture is over the limit of {Image.MAX_IMAGE_PIXELS:,} pixels"
            raise FileFormatError(path, None, cause) from None
        except (OSError, SyntaxError, ValueError):
            raise FileFormatError(path, None, "this is not a whole picture") from None
    channels = np.stack([np.asarray(colour) for colour in colours])
    if image.has_transparency_data:
        red, green, blue, alpha = (np.asarray(band) for band in ink.split())
        is_grey = (red == green) & (green == blue) & (red >= BLACK) & (red < WHITE)
        channels = np.where(is_grey & (alpha == 0), red, channels)
    return channels.min(axis=0), channels.max(axis=0)


def _grey_areas(lightness: np.ndarray) -> np.ndarray:
    """The grey that is more than the soft edge of a black stroke."""
    from scipy import ndimage

    grey = (lightness >= BLACK) & (lightness < WHITE)
    if len(np.unique(lightness[grey])) <= 1 or grey.mean() > 0.2:  # a soft edge has many shades
        return grey
    near_black = ndimage.maximum_filter(lightness < BLACK, size=5)
    return ndimage.binary_erosion(grey) | (grey & ~near_black)
