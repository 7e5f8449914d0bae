// Antialiasing, posterization and output, for every fragment shader.
//
// Colors are premultiplied, and their alpha is the fraction of the background that they occlude when `cover` is 1.
// An emissive effect is drawn in MULTIPLY_PASS to occlude the background, and in ADDITIVE_PASS to add its light.
// The additive pass adds its brightest channel to the target's alpha, and the multiply pass adds any occlusion
// beyond that. So an opaque target stays opaque, and a transparent one holds a valid premultiplied image.
#include "blend_pass.glsl"
#include "ground.glsl"
#include "color.glsl"

uniform float opacity;
uniform float pixel_size;

in vec2 world_position;
out vec4 fragment_color;

// Returns `light` with the greatest alpha that leaves its brightest channel at full intensity over white.
vec4 make_emissive(vec3 light) {
    return vec4(light, get_max_channel(light));
}

// Returns the center of the grid cell that contains this fragment, relative to the view origin.
vec2 get_cell_center() {
    return (floor(world_position / pixel_size) + 0.5) * pixel_size;
}

// Returns the fraction of a pixel that is inside an edge, given the signed distance in pixels from the edge to its center (positive inside).
float get_edge_coverage(float signed_distance) { return clamp(signed_distance + 0.5, 0.0, 1.0); }
vec4 get_edge_coverage(vec4 signed_distance) { return clamp(signed_distance + 0.5, 0.0, 1.0); }

// Returns the opacity of the draw at this fragment, which is 0 below the ground. With PIXEL_GRID, it is 0 for a cell that intersects the plane.
float get_clipped_opacity() {
    if (!has_ground()) return opacity;
    if (!PIXEL_GRID) return opacity * clamp(2.0 * get_ground_height(world_position) * collision_plane.w, 0.0, 1.0);
    vec2 extents = 0.499 * pixel_size * abs(get_ground_normal());
    return opacity * step(extents.x + extents.y, get_ground_height(get_cell_center()));
}

// Quantizes hue, brightness and alpha separately. Quantizing each channel would turn dim orange to olive.
vec4 posterize_color(vec4 color, float color_steps) {
    float peak = max(get_max_channel(color.rgb), 1e-6);
    vec3 hue = floor(color.rgb / peak * color_steps + 0.5) / color_steps;
    vec2 brightness_and_alpha = floor(vec2(peak / max(color.a, 1e-6), color.a) * color_steps + 0.5) / color_steps;
    return vec4(hue * brightness_and_alpha.x, 1.0) * brightness_and_alpha.y;
}

// Clamps `color`, posterizes it unless `color_steps` is 0, and applies the opacity of the draw.
vec4 finalize_color(vec4 color, float color_steps) {
    color = min(color, 1.0);
    return (color_steps > 0.0 ? posterize_color(color, color_steps) : color) * get_clipped_opacity();
}

// Outputs the part of an emissive color that belongs to the current blend pass.
void write_emissive(vec4 color, float cover, float color_steps) {
    color = finalize_color(color, color_steps);
    float occlusion = color.a * cover;
    vec4 light = make_emissive(color.rgb);
    fragment_color = blend_pass == MULTIPLY_PASS ? vec4(vec3(occlusion), max(occlusion - light.a, 0.0)) : light;
}

// Outputs the part of an alpha-blended color that belongs to the current blend pass.
void write_blended(vec4 color, float cover, float color_steps) {
    color = finalize_color(color, color_steps);
    fragment_color = blend_pass == ADDITIVE_PASS ? make_emissive(color.rgb * (1.0 - cover)) : color * cover;
}
