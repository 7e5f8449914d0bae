// Draws the shield of each burst whose style has a ripple, as one quad. It also shows the previous hits on the same
// bubble: see simulation/shield_bubbles.py.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "shield_params.glsl"

in vec2 rotation;  // of the sprite, as a unit vector
in vec2 previous_hit_1, previous_hit_2, previous_hit_3;  // the angle on the sprite, and the age at `start_time`

out vec2 burst_position;  // in burst space

const float NO_DIRECTION_ANGLE = 100.0;

// Returns a previous hit's point of impact in burst space (xy), and its normalized age (z).
vec3 get_previous_hit(Style style, vec2 hit) {
    vec2 impact = hit.x < NO_DIRECTION_ANGLE ? rotation * cos(hit.x) + rotate_left(rotation) * sin(hit.x) : vec2(0.0);
    return vec3(impact, get_normalized_age(style) + hit.y / style.seconds);
}

void main() {
    Style style = load_style(style_index);
    ShieldParams shield;
    shield.center = get_burst_center();
    shield.inverse_radius = 1.0 / radius;
    shield.pixels_per_radius = radius * get_pixels_per_unit(shield.center);
    mat3x4 hits = transpose(mat4x3(
        vec3(direction, get_normalized_age(style)),
        get_previous_hit(style, previous_hit_1),
        get_previous_hit(style, previous_hit_2),
        get_previous_hit(style, previous_hit_3)
    ));
    shield.impact_x = hits[0];
    shield.impact_y = hits[1];
    shield.normalized_ages = hits[2];
    shield.rotation = rotation;
    shield.ripple_strength = style.ripple;
    shield.cell_count = style.ripple_cells;
    shield.cover = style.cover;
    shield.color_steps = style.color_steps;
    shield.gradient = get_burst_gradient(style);
    write_params(shield);

    burst_position = get_quad_corner() * (SHIELD_EXTENT + 2.0 * EDGE_PADDING / shield.pixels_per_radius);
    bool is_visible = style.ripple > 0.0 && is_burst_visible(style) && is_blended_pass(OVERLAY_PASS, style.cover);
    write_vertex(shield.center + burst_position * radius, is_visible);
}
