"""Engine flames, trails, particles, explosions, beams and a camera for spaceships.

This package contains the simulation, and imports only numpy. To draw it, use `thruster_gl.arcade`,
`thruster_gl.moderngl` or `thruster_gl.headless`.
"""

from thruster_gl import beams, bursts, limits, particles, shakes, styles, trails
from thruster_gl.api.beam import Beam
from thruster_gl.api.fleet import Fleet
from thruster_gl.api.handles import LiveSparks, RemovedError, Thruster, ThrusterGroup
from thruster_gl.camera.standalone import Camera
from thruster_gl.config.beam import BeamStyle
from thruster_gl.config.burst import BurstStyle
from thruster_gl.config.flame import FlameStyle
from thruster_gl.config.layout import NozzleLayout
from thruster_gl.config.particle import ParticleStyle
from thruster_gl.config.trail import TrailStyle
from thruster_gl.core.datatypes import Point

__version__ = "0.4.0"
__all__ = [
    "Beam",
    "BeamStyle",
    "BurstStyle",
    "Camera",
    "FlameStyle",
    "Fleet",
    "LiveSparks",
    "NozzleLayout",
    "ParticleStyle",
    "Point",
    "RemovedError",
    "Thruster",
    "ThrusterGroup",
    "TrailStyle",
    "beams",
    "bursts",
    "limits",
    "particles",
    "shakes",
    "styles",
    "trails",
]
