// Draws each shield of simulation/shield_pool.py as an octagon around its ellipse.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "shield_params.glsl"

in vec4 hit_x, hit_y;  // for the newest hits first: a unit vector in local space, or zero for all directions
in vec4 hit_age;       // at `start_time`, as a fraction of the duration
in vec2 semi_axes;     // in burst radii

out vec2 shield_position;  // in shield space

void main() {
    Style style = load_style(style_index);
    ShieldParams shield;
    shield.center = get_burst_center();
    shield.x_axis = rotation / radius;
    shield.pixels_per_radius = radius * get_pixels_per_unit(shield.center);
    vec4 unit_x = hit_x / semi_axes.x;
    vec4 unit_y = hit_y / semi_axes.y;
    vec4 rim_distance = inversesqrt(max(unit_x * unit_x + unit_y * unit_y, 1e-12));
    shield.impact_x = hit_x * rim_distance;
    shield.impact_y = hit_y * rim_distance;
    shield.normalized_ages = get_normalized_age(style) + hit_age;
    shield.semi_axes = semi_axes;
    shield.detail_size = pow(detail_scale, -0.6);
    shield.ripple_strength = style.ripple;
    shield.cell_count = style.ripple_cells;
    shield.cover = style.cover;
    shield.color_steps = style.color_steps;
    shield.gradient = get_burst_gradient(style);
    write_params(shield);

    float margin = GLOW_WIDTH * shield.detail_size + 2.0 * EDGE_PADDING / shield.pixels_per_radius;
    shield_position = get_polygon_corner(gl_VertexID, 8) * semi_axes * (1.0 + margin);
    vec2 world_offset = radius * (rotation * shield_position.x + rotate_left(rotation) * shield_position.y);
    bool is_visible = shield.normalized_ages.x < 1.0 && is_burst_visible();
    write_vertex(shield.center + world_offset, is_visible && is_blended_pass(OVERLAY_PASS, style.cover));
}
