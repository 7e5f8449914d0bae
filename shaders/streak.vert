// Draws the streaks that fly out of each burst. Every three vertices are the triangle around one streak.
#include "vertex_common.glsl"
#include "noise.glsl"
#include "burst_common.glsl"
#include "streak_params.glsl"

out vec2 streak_position;  // in streak space

void main() {
    Style style = load_style(style_index);
    float streak_index = float(gl_VertexID / 3);
    vec2 random_values = hash22(floor(seed * vec2(4093.0, 61.0)) + vec2(streak_index, 0.0));

    // Each streak has its own sector of the spread, and jitter can move it into a neighboring sector.
    float angle_fraction = fract((streak_index + 0.5 + 0.9 * random_values.x) / max(style.streaks, 1.0));
    float angle = is_directional() ? (angle_fraction - 0.5) * get_spread_angle(style) : TAU * (angle_fraction + seed);
    vec2 axis = is_directional() ? get_direction() : vec2(1.0, 0.0);
    vec2 outward = axis * cos(angle) + rotate_left(axis) * sin(angle);

    // Slow streaks expire first, and those of a directional burst travel furthest along its axis.
    float speed = 0.72 + 0.28 * random_values.y;
    float normalized_age = min(get_normalized_age(style) / (style.streak_time * speed), 1.0);
    float remaining_life = 1.0 - normalized_age;
    float axis_bias = is_directional() ? 0.55 + 1.8 * angle_fraction * (1.0 - angle_fraction) : 1.0;
    float remaining_flight = max(remaining_life - 0.08, 0.0);
    float distance_fraction = 1.0 - remaining_flight * remaining_flight * remaining_flight;
    float head_distance = radius * style.streak_reach * speed * axis_bias * distance_fraction;
    float tail_distance = head_distance * 0.9 * normalized_age * (1.5 - 0.5 * normalized_age);

    vec2 center = get_burst_center();
    float pixels_per_unit = get_pixels_per_unit(center);
    StreakParams streak;
    streak.streak_length = (head_distance - tail_distance) * pixels_per_unit;
    streak.half_width = 0.05 * get_debris_radius() * (0.45 + 0.55 * remaining_life) * pixels_per_unit;
    streak.tail_color = get_burst_color(style, 0.5 + 0.35 * normalized_age);
    streak.middle_color = get_burst_color(style, 0.23 + 0.35 * normalized_age);
    streak.head_color = get_burst_color(style, 0.35 * normalized_age);
    streak.max_opacity = min(5.0 * remaining_life, 1.0);
    streak.tail_distance = tail_distance * pixels_per_unit;
    float fireball_radius = radius * style.fireball * get_fireball_radius(style, get_normalized_age(style));
    streak.fireball_occlusion_radius = max(fireball_radius * pixels_per_unit, 1e-3);
    streak.cover = style.cover;
    streak.color_steps = style.color_steps;
    streak.tail_position = center + outward * tail_distance;
    streak.x_axis = outward * pixels_per_unit;
    write_params(streak);

    // The triangle's base is at the head, and it is still wider than the padding at the tail.
    float padded_length = streak.streak_length + 2.0 * EDGE_PADDING;
    float base_half_width = 2.0 * (0.5 * streak.half_width + 0.5 + EDGE_PADDING);
    int corner_index = gl_VertexID % 3;
    streak_position = corner_index == 0
        ? vec2(-EDGE_PADDING - padded_length, 0.0)
        : vec2(streak.streak_length + EDGE_PADDING, corner_index == 1 ? base_half_width : -base_half_width);
    vec2 world_offset = (outward * streak_position.x + rotate_left(outward) * streak_position.y) / pixels_per_unit;

    bool exists = streak_index < style.streaks && normalized_age < 1.0 && streak.streak_length > 1e-3;
    bool is_visible = exists && is_burst_visible(style) && is_emissive_pass(style.cover);
    write_vertex(streak.tail_position + world_offset, is_visible);
}
