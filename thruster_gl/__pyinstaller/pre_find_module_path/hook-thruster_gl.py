"""A PyInstaller hook that locates the package, which PyInstaller cannot do for an editable installation."""

from pathlib import Path
from typing import Any

from PyInstaller.utils.hooks import get_package_paths


def pre_find_module_path(api: Any) -> None:
    """Point the module search of `api` at the directory that contains the package."""
    api.search_dirs = [str(Path(get_package_paths("thruster_gl")[1]).parent)]
