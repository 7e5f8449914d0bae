"""Images and style files that a preview displays and reloads. The studio never writes to them."""

import time
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

from PIL import Image

from thruster_gl.app.file_watcher import WatchedAsset
from thruster_gl.config.base import Style
from thruster_gl.limits import MAX_OFFSCREEN_SIDE

type Clock = Callable[[], float]

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tga")
RESOURCE_PREFIX = ":resources:"
DEFAULT_SHIP_IMAGE = f"{RESOURCE_PREFIX}images/space_shooter/playerShip1_orange.png"

_RESOURCE_DIRECTORY = Path(str(distribution("arcade").locate_file("arcade/resources/assets")))


class StyleFileCache:
    """Watches the style files that a preview currently uses."""

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self._clock = clock
        self._assets: dict[tuple[type[Style], Path], WatchedAsset[Style]] = {}
        self._previous_assets = self._assets

    @property
    def errors(self) -> list[str]:
        """The errors of the files that were requested in this frame."""
        return [asset.error for asset in self._assets.values() if asset.error]

    def begin_frame(self) -> None:
        """Start a frame. A file that is not requested for a whole frame is no longer watched."""
        self._previous_assets = self._assets
        self._assets = {}

    def load_style(self, style_class: type[Style], path: Path) -> Style:
        """Return the last valid style in `path`, or the default style if it has never been valid."""
        key = (style_class, path)
        if key not in self._assets:
            self._assets[key] = self._previous_assets.get(key) or WatchedAsset(
                path, style_class.load, self._clock
            )
            self._assets[key].poll()
        return self._assets[key].value or style_class()


def is_image_path(path: Path) -> bool:
    """Return whether `path` has the suffix of a supported image format."""
    return path.suffix.lower() in IMAGE_SUFFIXES


def resolve_image_path(reference: str | Path) -> Path:
    """Return the path of an image file, or of an Arcade `:resources:` name."""
    if isinstance(reference, str) and reference.startswith(RESOURCE_PREFIX):
        return _RESOURCE_DIRECTORY / reference.removeprefix(RESOURCE_PREFIX).lstrip("/")
    return Path(reference)


def load_image(path: Path) -> Image.Image:
    """Read an image as RGBA, or raise `ValueError` with a message that names `path`."""
    if not path.is_file():
        raise ValueError(f"the image {path} does not exist")
    try:
        with Image.open(path) as image:
            if max(image.size) > MAX_OFFSCREEN_SIDE:
                raise ValueError(
                    f"{image.width} x {image.height} exceeds {MAX_OFFSCREEN_SIDE:,} pixels a side"
                )
            rgba_image: Image.Image = image.convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"cannot load the image {path}: {error}") from None
    return rgba_image


def watch_image(path: Path, clock: Clock = time.monotonic) -> WatchedAsset[Image.Image]:
    """Return an image that is reloaded when the size or the modification time of its file changes."""
    return WatchedAsset(path, load_image, clock, _read_file_signature)


def find_sibling_image(layout_path: Path) -> Path | None:
    """Return the image that has the same directory and stem as a layout file, if there is one."""
    candidates = (layout_path.with_suffix(suffix) for suffix in IMAGE_SUFFIXES)
    return next((path for path in candidates if path.is_file()), None)


def _read_file_signature(path: Path) -> bytes | None:
    """Return the size and modification time of `path`. An image is too large to compare at every poll."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return f"{stat.st_size} {stat.st_mtime_ns}".encode()
