"""Builds shader sources from the GLSL files, and packs styles into the texture that the shaders read.

Four things are added to plain GLSL:

- `#include "file"` inserts another file of `shaders/`.
- `#pragma flat_varyings(Name)` passes the struct `Name` between the stages, packed into vec4s because varying
  slots are limited. The vertex shader calls `write_params(value)`, and the fragment shader `read_params()`.
- A vertex shader that uses `style.field` gets `struct Style`, with the fields that it uses, and
  `Style load_style(float style_index)`. Colors in it are from 0 to 255.
- The uniforms of effects become elements of one array, so that one call sets them all.
"""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import batched, count, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from thruster_gl.config.base import MAX_STOPS, Style
from thruster_gl.config.flame import NOISE_PERIOD
from thruster_gl.config.registry import StyleRegistry
from thruster_gl.render.noise_texture import CELLS_PER_TILE
from thruster_gl.simulation.effect_kind import EffectKind

type Shape = tuple[int, ...]
"""The shape of a GLSL value: () for a float, (3,) for a vec3, and (6, 3) for an array of six vec3s."""

STYLES_PER_ROW = 128
"""The number of styles in one row of the style texture."""

_UNIFORMS = {  # in the order of `Uniforms.values`
    "view_origin": "arguments[0]",
    "collision_plane": "arguments[1]",
    "world_to_clip": "mat3(arguments[2], arguments[3], arguments[4].x)",
    "pixel_size": "arguments[4].y",
    "flicker_scale": "arguments[4].z",
    "opacity": "arguments[4].w",
    "viewport_size": "arguments[5].xy",
    "time": "arguments[5].z",
    "blend_pass": "int(arguments[5].w)",
}
_UNIFORM = re.compile(rf"^uniform (\w+ ({'|'.join(_UNIFORMS)});)", re.MULTILINE)
_INCLUDE = re.compile(r'^#include "(.+)"$', re.MULTILINE)
_FLAT_VARYINGS = re.compile(r"^#pragma flat_varyings\((\w+)\)$", re.MULTILINE)
_STRUCT_MEMBER = re.compile(r"^ +(?:float|vec(\d))(\[MAX_STOPS\])? (\w+);", re.MULTILINE)


class StyleLayout:
    """The layout in a float texture of the style fields that vertex shaders use.

    A style occupies `texel_count` consecutive texels, with its fields packed in alphabetical order.
    """

    def __init__(self, style_class: type[Style], shader_names: Iterable[str]) -> None:
        """Lay out the fields of `style_class` that any of these vertex shaders uses."""
        default_style = style_class()
        sources = "".join(_read_source(f"{name}.vert") for name in shader_names)
        field_names = sorted(set(re.findall(r"\bstyle\.(\w+)", sources)))
        self._shapes = {name: np.shape(getattr(default_style, name)) for name in field_names}
        self.texel_count = math.ceil(sum(map(math.prod, self._shapes.values())) / 4)

    def generate_glsl(self) -> str:
        """Return the declarations of `struct Style` and `load_style`."""
        members = " ".join(f"{_get_type_name(shape)} {name};" for name, shape in self._shapes.items())
        fetches = " ".join(
            f"vec4 texel{index} = texelFetch(styles, first_texel + ivec2({index}, 0), 0);"
            for index in range(self.texel_count)
        )
        return f"""
            uniform highp sampler2D styles;
            struct Style {{ {members} }};
            Style load_style(float style_index) {{
                int index = int(style_index);
                int row = index / {STYLES_PER_ROW};
                ivec2 first_texel = ivec2(index % {STYLES_PER_ROW} * {self.texel_count}, row);
                {fetches}
                return {_generate_unpacking("Style", self._shapes, "texel")};
            }}
        """

    def get_texture_shape(self, style_count: int) -> tuple[int, int, int]:
        """Return the height, width and channel count of a texture that holds `style_count` styles."""
        # The height stays a power of two, because llvmpipe recompiles a shader when that property changes.
        height = 1 << ((style_count - 1) // STYLES_PER_ROW).bit_length()
        return height, STYLES_PER_ROW * self.texel_count, 4

    def pack_styles(self, registry: StyleRegistry[Any]) -> NDArray[np.float32]:
        """Return the texels of every style in `registry`, with shape (height, width, 4)."""
        style_count = max(registry.styles) + 1
        columns = [registry.get_field_column(name)[..., :style_count] for name in self._shapes]
        values = np.hstack([column.T.reshape(style_count, -1) for column in columns])
        texels = np.zeros(self.get_texture_shape(style_count), np.float32)
        texels.reshape(-1, self.texel_count * 4)[:style_count, : values.shape[1]] = values
        return texels


@cache
def get_style_layout(kind_class: type[EffectKind]) -> StyleLayout | None:
    """Return the layout that all shaders of a kind share, or None if it has no styles."""
    if kind_class.style_class is None:
        return None
    return StyleLayout(kind_class.style_class, [shader.name for shader in kind_class.shaders])


def build_sources(shader_name: str, style_layout: StyleLayout | None, **constants: bool) -> tuple[str, str]:
    """Return the sources of a vertex shader and its fragment shader.

    Args:
        shader_name: The name of the `.vert` and `.frag` files, without the extension.
        style_layout: The layout of the style texture, or None if the vertex shader reads no style.
        constants: Compile-time switches. The compiler removes the code that they disable.
    """
    switches = "".join(f"const bool {name} = {str(value).lower()};\n" for name, value in constants.items())
    header = f"""#version 330
        precision highp float;
        precision highp int;
        const float NOISE_PERIOD = {NOISE_PERIOD}.0;
        const float CELLS_PER_TILE = {CELLS_PER_TILE}.0;
        const int MAX_STOPS = {MAX_STOPS};
        {switches}
    """
    style_source = style_layout.generate_glsl() if style_layout else ""
    vertex_source = _expand_varyings(_read_source(f"{shader_name}.vert"), "out")
    fragment_source = _expand_varyings(_read_source(f"{shader_name}.frag"), "in")
    return header + style_source + _pack_uniforms(vertex_source), header + _pack_uniforms(fragment_source)


@cache
def _read_source(file_name: str) -> str:
    """Return the text of a shader file, with its includes expanded."""
    source = files("thruster_gl_shaders").joinpath(file_name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: _read_source(match[1]), source)


def _pack_uniforms(source: str) -> str:
    """Turn the uniforms that `_UNIFORMS` lists into global variables, which `main` reads from the array."""
    assignments = " ".join(f"{name} = {_UNIFORMS[name]};" for _, name in _UNIFORM.findall(source))
    if not assignments:
        return source
    source = re.sub(r"\bvoid main\(\)\s*{", rf"\g<0> {assignments}", _UNIFORM.sub(r"\1", source))
    return "uniform vec4 arguments[6];\n" + source


def _expand_varyings(source: str, qualifier: str) -> str:
    """Replace `#pragma flat_varyings` with the varyings, and with their writer ("out") or reader ("in")."""
    pragma = _FLAT_VARYINGS.search(source)
    if pragma is None:
        return source
    struct_name = pragma[1]
    shapes: dict[str, Shape] = {}
    struct_body = source[source.index(f"struct {struct_name} ") : pragma.start()]
    for vector_size, array_suffix, name in _STRUCT_MEMBER.findall(struct_body):
        element_shape = (int(vector_size),) if vector_size else ()
        shapes[name] = (MAX_STOPS, *element_shape) if array_suffix else element_shape

    scalars = [
        f"params.{name}" + "".join(f"[{index}]" for index in indices)
        for name, shape in shapes.items()
        for indices in product(*map(range, shape))
    ]
    scalars += ["0.0"] * (-len(scalars) % 4)
    vectors = [f"vec4({', '.join(components)})" for components in batched(scalars, 4, strict=True)]
    declarations = "".join(f"flat {qualifier} vec4 params{index};\n" for index in range(len(vectors)))
    if qualifier == "out":
        assignments = " ".join(f"params{index} = {vector};" for index, vector in enumerate(vectors))
        function = f"void write_params({struct_name} params) {{ {assignments} }}"
    else:
        function = (
            f"{struct_name} read_params() {{ return {_generate_unpacking(struct_name, shapes, 'params')}; }}"
        )
    return source.replace(pragma[0], declarations + function)


def _generate_unpacking(struct_name: str, shapes: dict[str, Shape], vector_prefix: str) -> str:
    """Return a GLSL constructor that fills a struct from vec4s named `vector_prefix` plus an index."""
    scalars = (f"{vector_prefix}{index}.{component}" for index in count() for component in "xyzw")
    return f"{struct_name}({', '.join(_generate_value(shape, scalars) for shape in shapes.values())})"


def _generate_value(shape: Shape, scalars: Iterator[str]) -> str:
    """Return a GLSL expression of this shape, consuming as many of `scalars` as it needs."""
    if not shape:
        return next(scalars)
    return (
        f"{_get_type_name(shape)}({', '.join(_generate_value(shape[1:], scalars) for _ in range(shape[0]))})"
    )


def _get_type_name(shape: Shape) -> str:
    if not shape:
        return "float"
    return f"vec{shape[-1]}" + "".join(f"[{length}]" for length in shape[:-1])
