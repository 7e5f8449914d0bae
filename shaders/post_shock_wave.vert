// Draws the shock wave on a burst's ring as a quad.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "post_shock_wave_params.glsl"

uniform float opacity;

out vec2 ring_position;  // in ring radii

const float HALF_THICKNESS = 0.22;  // in ring radii

void main() {
    Style style = load_style(style_index);
    float normalized_age = get_normalized_age(style);
    vec2 center = get_burst_center();
    float ring_radius = radius * get_ring_radius(style, normalized_age);
    // The wave fades more slowly than the ring's light, so that it shows once it has left the fireball.
    float strength = style.haze * sqrt(get_ring_strength(style, normalized_age)) * min(flicker_scale, 1.0) * opacity;
    float amplitude = 0.13 * ring_radius * strength;
    mat2 world_to_pixel = get_world_to_pixel(center);
    write_params(ShockWaveParams(world_to_pixel[0] * amplitude, world_to_pixel[1] * amplitude, HALF_THICKNESS));

    ring_position = get_quad_corner() * (1.0 + HALF_THICKNESS);
    bool is_live = normalized_age >= 0.0 && normalized_age < style.ring_time;
    write_vertex(center + ring_position * ring_radius, is_live && amplitude > 0.0);
}
