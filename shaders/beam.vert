// Draws a beam as one strip, which is wide around each flare and narrow between them.
#include "vertex_common.glsl"
#include "beam_common.glsl"
#include "beam_params.glsl"

out vec2 beam_position;  // in pixels

void main() {
    Style style = load_style(style_index);
    BeamFrame frame = get_beam_frame();
    float pixel_width = width * frame.pixels_per_unit;
    float ease = intensity * (2.0 - intensity);
    float flicker = get_flicker(style, 0.0);

    BeamParams beam;
    beam.core_color = get_beam_color(style, 0.0);
    beam.fringe_color = get_beam_color(style, 0.5);
    beam.glow_color = get_beam_color(style, 1.0);
    beam.beam_length = frame.beam_length * frame.pixels_per_unit;
    beam.half_width = 0.5 * pixel_width * mix(0.35, 1.0, ease) * sqrt(flicker);
    beam.end_width = style.end_width;
    beam.core_width = style.core_width;
    beam.glow_width = style.glow_width;
    beam.arc_width = style.arc_width;
    beam.arc_distance = style.arc_width > 0.0 ? min(style.arc_distance * pixel_width, 0.2 * beam.beam_length) : 0.0;
    beam.amplitude = min(style.amplitude * pixel_width, 0.2 * beam.beam_length);
    beam.jaggedness = style.jaggedness;
    beam.wavelength = max(style.wavelength * pixel_width, 4.0);
    beam.turbulence = min(style.turbulence * flicker_scale, 1.0);
    beam.scroll_phase = mod(style.scroll_speed / style.wavelength * time + 0.37 * seed, NOISE_PERIOD);
    beam.strike = floor(get_strike_phase(style));
    beam.seed = seed;
    beam.ray_phase = mod(4.0 * time + 0.37 * seed, CELLS_PER_TILE);
    beam.flare_radius = style.flare_size * pixel_width * ease * get_flicker(style, 1.0);
    beam.impact_radius = style.impact_size * pixel_width * ease * get_flicker(style, 2.0);
    beam.heat = mix(0.45, 1.0, intensity) * mix(1.0, flicker, 0.6);
    beam.alpha = beam_opacity * min(3.0 * intensity, 1.0);
    beam.cover = style.cover;
    beam.color_steps = style.color_steps;
    beam.start_position = frame.start;
    beam.x_axis = frame.axis * frame.pixels_per_unit;
    write_params(beam);

    float half_width = beam.half_width * max(style.end_width, 1.0);
    float band_extent = BAND_EXTENT * max(half_width * (1.0 + MAX_WIDTH_GAIN * beam.turbulence), MIN_HALF_WIDTH);
    float body_extent = max(style.glow_width * half_width, beam.arc_distance + band_extent);
    body_extent += beam.amplitude + EDGE_PADDING;
    vec2 end_extents = max(vec2(beam.flare_radius, beam.impact_radius) + EDGE_PADDING, body_extent);
    bool is_short = end_extents.x + end_extents.y > beam.beam_length;
    if (is_short) end_extents = vec2(max(end_extents.x, end_extents.y));

    // Each half of the strip has three pairs of vertices: beyond its end, inside it, and on the body.
    int pair_index = gl_VertexID / 2;
    bool is_impact = pair_index > 2;
    int depth = is_impact ? 5 - pair_index : pair_index;
    float end_extent = is_impact ? end_extents.y : end_extents.x;
    float inset = depth == 0 ? -end_extent : is_short ? 0.0 : end_extent;
    float extent = depth == 2 && !is_short ? body_extent : end_extent;
    vec2 corner = vec2(is_impact ? beam.beam_length - inset : inset, extent * get_quad_corner().x);
    corner = limit_to_view(frame, corner / frame.pixels_per_unit);
    beam_position = corner * frame.pixels_per_unit;
    bool is_visible = beam.alpha > 0.0 && pixel_width > 1e-3 && is_emissive_pass(style.cover);
    write_vertex(from_beam_space(frame, corner), is_visible);
}
