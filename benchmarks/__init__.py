"""Benchmarks. Run each from the repository root, for example `python -m benchmarks.flames`."""

import os

os.environ.setdefault("ARCADE_HEADLESS", "True")
