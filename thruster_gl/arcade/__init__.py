"""Engine flames, trails, explosions and a camera for Arcade games."""

from thruster_gl.arcade.camera import ShakeCamera
from thruster_gl.arcade.handles import AttachedGroup, AttachedThruster
from thruster_gl.arcade.thruster_list import ThrusterList

__all__ = ["AttachedGroup", "AttachedThruster", "ShakeCamera", "ThrusterList"]
