// Draws each segment of a trail as a quad around a circular arc.
//
// At a joint, two segments overlap and crossfade, so no seam shows at any angle and a segment of zero length draws
// nothing. An end that is not a joint has a round cap. With EMISSIVE, only styles that glow are drawn, and without it
// only smoke.
#include "vertex_common.glsl"
#include "gradient.glsl"
#include "trail_params.glsl"
#include "trail_motion.glsl"

in vec2 noise_offset;          // the noise coordinates of the old end
in vec2 times;                 // when the old end and the new end were emitted
in vec2 radii;                 // the thruster's radius at those times
in vec4 old_color, new_color;  // alpha is the density
in float style_index;

out vec2 segment_position;     // in segment space

// Returns the color and density of a point that was emitted with `emitted_color`.
vec4 get_aged_color(Style style, vec4 emitted_color, float normalized_age) {
    vec3 color = emitted_color.rgb;
    if (style.stop_count > 0.0) color = sample_gradient(style.stops, style.stop_count, normalized_age) / 255.0;
    return vec4(color, emitted_color.a * style.opacity);
}

void main() {
    Style style = load_style(style_index);
    vec2 ages = time - times;
    vec2 half_widths = 0.5 * radii * mix(style.width.xx, style.width.yy, min(ages / style.seconds, 1.0));
    SegmentMotion motion = get_segment_motion(ages, half_widths);
    vec2 old_end = motion.old_end;
    vec2 drifted_chord = motion.chord;
    float chord_length = length(drifted_chord);
    float pixels_per_unit = get_pixels_per_unit(old_end);
    vec2 x_axis = drifted_chord / chord_length;

    TrailParams trail;
    trail.pixels_per_unit = pixels_per_unit;
    trail.normalized_ages = ages / style.seconds;
    trail.radii = radii;
    trail.old_color = get_aged_color(style, old_color, trail.normalized_ages.x);
    trail.new_color = get_aged_color(style, new_color, trail.normalized_ages.y);
    trail.old_color.a *= motion.densities.x;
    trail.new_color.a *= motion.densities.y;
    trail.width_range = 0.5 * style.width;
    trail.softness = style.softness;
    trail.core = style.core;
    trail.fade_exponent = style.fade;
    trail.fade_in = style.fade_in;
    trail.cover = style.cover;
    trail.color_steps = style.color_steps;
    trail.turbulence = style.turbulence * min(flicker_scale, 1.0);

    trail.crossfade_lengths = max((0.45 - 0.25 * trail.turbulence) * half_widths, 1.0 / pixels_per_unit);
    vec2 cap_lengths = max(half_widths, 1.0 / pixels_per_unit);
    trail.inverse_caps = (1.0 - joints.xy) / cap_lengths;
    float max_radial = 1.0 + MAX_BILLOW_HEIGHT * trail.turbulence;
    vec2 overhangs = max(trail.crossfade_lengths, (1.0 - joints.xy) * cap_lengths * max_radial);
    float overhang = max(overhangs.x, overhangs.y);
    float half_width = max(half_widths.x, half_widths.y);
    float half_extent = half_width * max_radial + (EDGE_PADDING + 0.5) / pixels_per_unit;

    // The center of the circle must stay outside the ribbon.
    float curvature = clamp(2.0 * sin(0.5 * motion.turn_angle) / chord_length, -0.7 / half_extent, 0.7 / half_extent);
    float half_turn = asin(0.5 * curvature * chord_length);
    float sagitta = 0.5 * chord_length * tan(0.5 * half_turn);
    trail.curvature = curvature;
    trail.arc_length = abs(half_turn) > 1e-3 ? 2.0 * half_turn / curvature : chord_length;
    trail.apex = old_end + 0.5 * drifted_chord - rotate_left(x_axis) * sagitta;
    trail.x_axis = x_axis;
    float cells_per_unit = 1.0 / max(radii.y * style.billow_size, 1e-9);
    trail.noise_axis = motion.free_chord / (length(motion.free_chord) + 1e-30) * cells_per_unit;
    trail.noise_origin = noise_offset + 0.5 * chord_length * trail.noise_axis - sagitta * rotate_left(trail.noise_axis);
    write_params(trail);

    // The quad bounds the arc with its overhangs, and is extended on the concave side.
    float end_angle = min(abs(half_turn) + abs(curvature) * overhang, 0.5 * PI);
    float half_length = 0.5 * chord_length + overhang + half_extent * sin(end_angle) + EDGE_PADDING / pixels_per_unit;
    float concave_extension = (0.5 * chord_length + overhang) * tan(0.5 * end_angle);
    vec2 corner = get_quad_corner();
    segment_position = corner * vec2(half_length, half_extent);
    segment_position.y += corner.y * curvature > 0.0 ? corner.y * concave_extension : 0.0;
    if (end_angle < 0.4) {
        // A gentle arc has a tighter bound: the trapezoid whose ends point at the circle's center.
        float tangent_length = (0.5 * trail.arc_length + overhang) * (1.0 + 0.36 * end_angle * end_angle);
        half_length = tangent_length * (1.0 - segment_position.y * curvature) + 1.1 * EDGE_PADDING / pixels_per_unit;
        segment_position.x = corner.x * half_length;
    }

    bool is_in_pass = EMISSIVE
        ? style.glows > 0.5 && is_emissive_pass(style.cover)
        : style.glows < 0.5 && is_blended_pass(ALPHA_PASS, style.cover);
    bool has_area = chord_length * pixels_per_unit > 1e-3 && half_width > 0.0 && motion.densities != vec2(0.0);
    bool is_visible = trail.normalized_ages.y < 1.0 && old_color.a > 0.0 && has_area;
    vec2 position = trail.apex + x_axis * segment_position.x + rotate_left(x_axis) * segment_position.y;
    write_vertex(position, is_in_pass && is_visible);
}
