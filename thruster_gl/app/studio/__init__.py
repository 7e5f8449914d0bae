"""The `thruster-gl studio` command: a graphical editor for styles and nozzle layouts."""

import os
import sys
from importlib.util import find_spec


def launch_studio(name_or_path: str | None) -> None:
    """Open the studio window and block until it is closed.

    Args:
        name_or_path: A preset name, a style or layout file, an image, or an Arcade `:resources:` name.
            None opens an untitled flame style.

    Raises:
        RuntimeError: If an optional dependency is missing, or no window can be opened.
    """
    if not (find_spec("imgui_bundle") and find_spec("tomlkit")):
        raise RuntimeError('the studio requires two more packages: pip install "imgui-bundle>=1.93" tomlkit')
    from thruster_gl.app.studio.session import open_document

    document = open_document(name_or_path)
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise RuntimeError(
            "the studio requires a display. To preview a style without one, use thruster-gl render"
        )

    from thruster_gl.app.studio.window import StudioWindow

    StudioWindow(document).run()
