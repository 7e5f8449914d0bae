// Draws each shield of simulation/shield_pool.py as one quad.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "shield_params.glsl"

in vec4 hit_x, hit_y;  // for the newest hits first: a unit vector in local space, or zero for all directions
in vec4 hit_age;       // at `start_time`, as a fraction of the duration

out vec2 burst_position;  // in burst space

void main() {
    Style style = load_style(style_index);
    ShieldParams shield;
    shield.center = get_burst_center();
    shield.inverse_radius = 1.0 / radius;
    shield.pixels_per_radius = radius * get_pixels_per_unit(shield.center);
    shield.impact_x = hit_x * rotation.x - hit_y * rotation.y;
    shield.impact_y = hit_x * rotation.y + hit_y * rotation.x;
    shield.normalized_ages = get_normalized_age(style) + hit_age;
    shield.rotation = rotation;
    shield.ripple_strength = style.ripple;
    shield.cell_count = style.ripple_cells;
    shield.cover = style.cover;
    shield.color_steps = style.color_steps;
    shield.gradient = get_burst_gradient(style);
    write_params(shield);

    burst_position = get_quad_corner() * (SHIELD_EXTENT + 2.0 * EDGE_PADDING / shield.pixels_per_radius);
    bool is_visible = is_burst_visible(style) && is_blended_pass(OVERLAY_PASS, style.cover);
    write_vertex(shield.center + burst_position * radius, is_visible);
}
