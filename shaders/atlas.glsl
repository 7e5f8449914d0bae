// Samples the textures that simulation/particle_atlas.py packs.

uniform mediump sampler2D image;

// Returns the premultiplied color at `uv`, from (0, 0) at the bottom left to (1, 1), in the texture that occupies the
// texels `rect`. With `is_sharp`, texels are blended only within one pixel of their edges.
vec4 sample_atlas(vec4 rect, vec2 uv, bool is_sharp) {
    vec2 position = uv * rect.zw;
    vec2 texel_edge = floor(position + 0.5);
    vec2 blend_width = PIXEL_GRID ? vec2(1e-4) : clamp(fwidth(position), 1e-4, 1.0);
    if (is_sharp) position = texel_edge + clamp((position - texel_edge) / blend_width, -0.5, 0.5);
    position = clamp(position, vec2(0.5), max(rect.zw - 0.5, 0.5));
    return textureLod(image, (rect.xy + position) / vec2(textureSize(image, 0)), 0.0);
}
