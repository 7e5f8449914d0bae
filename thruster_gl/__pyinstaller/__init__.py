"""Tells PyInstaller, through an entry point, what a frozen game needs."""

from pathlib import Path


def hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
