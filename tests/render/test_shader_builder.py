"""The generated GLSL."""

import pytest

from tests.helpers.subprocesses import linux_only, run_command
from thruster_gl import Fleet
from thruster_gl.api.fleet import prepare_for_render
from thruster_gl.render.shader_builder import build_sources, get_style_layout

MAX_VARYING_VECTORS = 15  # the least that OpenGL 3.3 guarantees

parametrize_shader = pytest.mark.parametrize(
    ("kind_class", "shader"),
    [
        pytest.param(kind_class, shader, id=f"{shader.name}-{index}")
        for kind_class in dict.fromkeys(map(type, prepare_for_render(Fleet()).kinds))
        for index, shader in enumerate(kind_class.shaders)
    ],
)


def build_shader_sources(kind_class, shader):
    return build_sources(shader.name, get_style_layout(kind_class), PIXEL_GRID=True, **shader.switches)


def validate_sources(directory, sources, version):
    paths = directory / "shader.vert", directory / "shader.frag"
    for path, source in zip(paths, sources, strict=True):
        first_line, rest = source.split("\n", 1)
        assert first_line == "#version 330"
        path.write_text(f"#version {version}\n{rest}")
    run_command("glslangValidator", "-l", *paths)


@linux_only
@pytest.mark.parametrize("version", ["330", "410", "310 es"])
@parametrize_shader
def test_sources_are_valid_glsl(tmp_path, kind_class, shader, version):
    validate_sources(tmp_path, build_shader_sources(kind_class, shader), version)


@linux_only
@pytest.mark.parametrize("version", ["330", "410", "310 es"])
@pytest.mark.parametrize(
    "name", ["post_occlusion", "post_emissive", "post_extract", "post_blur", "post_composite"]
)
def test_filter_sources_are_valid_glsl(tmp_path, name, version):
    validate_sources(tmp_path, build_sources(name, None, PIXEL_GRID=True), version)


@parametrize_shader
def test_varyings_fit_the_minimum_limit(kind_class, shader):
    vertex_source, _ = build_shader_sources(kind_class, shader)
    varyings = [line for line in vertex_source.splitlines() if line.startswith(("out ", "flat out "))]
    assert 2 < len(varyings) <= MAX_VARYING_VECTORS
