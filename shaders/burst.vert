// Draws the light of each burst as one polygon: its flash, its shock ring and the halo of its fireball.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "burst_params.glsl"

const int SIDE_COUNT = 10;
const float HALO_TIME = 0.55;  // as a fraction of the fireball's duration

out vec2 burst_position;  // in burst space

BurstParams get_burst_params(Style style) {
    float age = get_normalized_age(style);
    BurstParams burst;
    burst.fireball_age = get_fireball_age(style);
    burst.noise_offset = fract(seed * vec2(61.0, 409.0)) * CELLS_PER_TILE;
    burst.direction = rotation * local_direction.x + rotate_left(rotation) * local_direction.y;
    burst.center = get_burst_center();
    burst.inverse_radius = 1.0 / radius;
    burst.pixels_per_radius = radius * get_pixels_per_unit(burst.center);
    burst.cover = style.cover;
    burst.color_steps = style.color_steps;
    burst.gradient = get_burst_gradient(style);

    bool is_directional = dot(local_direction, local_direction) > 0.5;
    float elongation = is_directional ? style.flash_elongation : 1.0;
    burst.flash_strength = get_flash_strength(style, age);
    burst.flash_radius = max(style.flash_size * (0.75 + 0.25 * ease_out(age / style.flash_time, 3.0)), 1e-6);
    burst.flash_elongation = elongation;
    burst.ray_fraction = style.rays;
    burst.min_ray_cosine = is_directional ? cos(min(0.5 * radians(style.spread) * elongation * elongation, PI)) : -1.0;

    burst.ring_strength = get_ring_strength(style, age) * (1.0 - 0.9 * burst.flash_strength);  // the flash outshines it
    burst.ring_radius = max(get_ring_radius(style, age), 1e-6);
    float breakup = style.ring_breakup * (0.55 + 0.45 * ease_out(age / style.ring_time, 2.5));
    burst.arc_coverage = 3.0 - 3.0 * breakup;
    burst.arc_phases = cos(burst.noise_offset.xxyy - 0.5 * PI * vec4(0.0, 1.0, 0.0, 1.0)) * vec4(0.45, 0.45, 0.55, 0.55);

    float halo_fade = max(1.0 - burst.fireball_age / HALO_TIME, 0.0);
    burst.halo_strength = style.fireball_size > 0.0 ? 1.8 * style.fireball * halo_fade * halo_fade : 0.0;
    burst.halo_radius = max(style.fireball_size * (0.45 + 0.9 * ease_out(burst.fireball_age, 8.0)), 1e-6);
    return burst;
}

void main() {
    Style style = load_style(style_index);
    BurstParams burst = get_burst_params(style);
    write_params(burst);

    vec3 strengths = vec3(burst.flash_strength, burst.ring_strength, burst.halo_strength);
    vec3 extents = vec3(burst.flash_radius, 1.01 * burst.ring_radius, burst.halo_radius) * step(1e-3, strengths);
    float extent = max(max(extents.x, extents.y), extents.z);
    bool is_visible = extent > 0.0 && is_burst_visible() && is_blended_pass(OVERLAY_PASS, style.cover);
    burst_position = get_polygon_corner(gl_VertexID, SIDE_COUNT) * (extent + 2.0 * EDGE_PADDING / burst.pixels_per_radius);
    write_vertex(burst.center + burst_position * radius, is_visible);
}
