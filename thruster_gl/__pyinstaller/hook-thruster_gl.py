"""The shaders are found by name at run time, which PyInstaller cannot see."""

from PyInstaller.utils.hooks import get_package_paths

datas = [(get_package_paths("thruster_gl_shaders")[1], "thruster_gl_shaders")]
