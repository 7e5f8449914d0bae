// Draws the flash, the shock ring and the fireball of each burst, and animates them from the burst's age.
//
// The fireball is expensive, so the area is split between two variants of this shader. With TURBULENT, it draws
// the polygon around the fireball. Without, it draws the band around that polygon, which contains only additive light.
invariant gl_Position;  // so that the two variants leave no gap

#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "burst_params.glsl"

const int SIDE_COUNT = 10;

out vec2 burst_position;  // in burst space

BurstParams get_burst_params(Style style) {
    float age = get_normalized_age(style);
    BurstParams burst;
    burst.normalized_age = age;
    burst.seed = seed;
    burst.noise_offset = fract(seed * vec2(61.0, 409.0)) * CELLS_PER_TILE;
    burst.direction = get_direction();
    burst.min_ray_cosine = is_directional() ? cos(0.5 * get_spread_angle(style)) : -1.0;
    burst.center = get_burst_center();
    burst.inverse_radius = 1.0 / radius;
    burst.pixels_per_radius = radius * get_pixels_per_unit(burst.center);
    burst.cover = style.cover;
    burst.color_steps = style.color_steps;
    burst.gradient = get_burst_gradient(style);

    burst.flash_strength = get_flash_strength(style, age);
    burst.flash_radius = max(style.flash_size * (0.75 + 0.25 * ease_out(age / style.flash_time, 3.0)), 1e-6);
    burst.ray_fraction = style.rays;
    burst.ring_strength = get_ring_strength(style, age);
    burst.ring_radius = max(get_ring_radius(style, age), 1e-6);

    burst.fireball_strength = style.fireball_size > 0.0 ? style.fireball : 0.0;
    burst.fireball_radius = max(get_fireball_radius(style, age), 1e-6);
    burst.turbulence = style.turbulence;
    burst.smoke = style.smoke;
    burst.noise_frequency = pow(min(detail_scale, 16.0), 0.3);
    return burst;
}

void main() {
    Style style = load_style(style_index);
    BurstParams burst = get_burst_params(style);
    write_params(burst);

    // All distances are to the sides of a polygon, in burst radii.
    float padding = 2.0 * EDGE_PADDING / burst.pixels_per_radius;
    float apothem_ratio = cos(PI / float(SIDE_COUNT));
    bool has_fireball = burst.fireball_strength > 0.0;
    bool has_halo = has_fireball && burst.normalized_age < 0.625;
    bool has_flash = burst.flash_strength > 1e-3;
    bool has_ring = burst.ring_strength > 1e-3;
    float fireball_extent = has_fireball ? FIREBALL_EXTENT * burst.fireball_radius + padding : 0.0;
    float halo_extent = has_halo ? HALO_EXTENT * burst.fireball_radius + padding : 0.0;
    float flash_extent = has_flash ? burst.flash_radius + padding : 0.0;
    float ring_extent = has_ring ? 1.03 * burst.ring_radius + padding : 0.0;
    float outer_extent = max(max(fireball_extent, halo_extent), max(flash_extent, ring_extent));

    // The fireball's polygon is a strip that zigzags between its corners, and the band's strip circles around it.
    int corner_index = gl_VertexID / 2;
    float extent = (gl_VertexID & 1) == 0 ? fireball_extent : outer_extent;
    if (TURBULENT) {
        corner_index = (gl_VertexID & 1) == 0 ? corner_index : SIDE_COUNT - 1 - corner_index;
        extent = fireball_extent;
    }
    float angle = 2.0 * PI / float(SIDE_COUNT) * float(corner_index % SIDE_COUNT);
    burst_position = vec2(cos(angle), sin(angle)) * (extent / apothem_ratio);

    bool is_visible = is_burst_visible(style) && is_blended_pass(OVERLAY_PASS, style.cover);
    write_vertex(burst.center + burst_position * radius, is_visible);
}
