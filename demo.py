"""Runs the demo. `python demo.py` is equivalent to `thruster-gl demo`."""

import sys

from thruster_gl.app.cli import main

main(["demo", *sys.argv[1:]])
