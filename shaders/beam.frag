// Shades a beam. Its body, arcs and flares add up to one heat value, which selects the glow, the fringe or the core.
#include "fragment_common.glsl"
#include "noise.glsl"
#include "billows.glsl"
#include "beam_params.glsl"

in vec2 beam_position;

const float ARC_HEAT = 0.7;  // relative to the body

// The y of each line at one x. The glow follows mainly the largest bends, and so has no creases.
struct Paths {
    float body;
    float glow;
    vec2 arcs;
    vec2 arc_widths;  // as fractions of `arc_width`
};

// Returns two channels of one-dimensional noise, which is smooth at `jaggedness` 0 and has corners at 1.
vec2 sample_path_noise(float x, float row, float jaggedness) {
    float cell = floor(x);
    float weight = mix(smoothstep(0.0, 1.0, x - cell), x - cell, jaggedness);
    return mix(hash22(vec2(cell, row)), hash22(vec2(cell + 1.0, row)), weight);
}

// Returns the lines at `phase` wavelengths. They meet at both ends, where `end_distance` is 0.
Paths get_paths(BeamParams beam, float phase, float end_distance) {
    float row = beam.seed + 7.0 * beam.strike;
    phase += 0.618 * beam.strike;
    vec2 bend = sample_path_noise(phase, row, beam.jaggedness);
    vec2 detail = 0.58 * sample_path_noise(3.0 * phase + 0.4, row + 1.0, beam.jaggedness)
        + 0.29 * sample_path_noise(7.0 * phase + 0.7, row + 2.0, 1.0) * beam.jaggedness
        + 0.13 * sample_path_noise(17.0 * phase, row + 3.0, 1.0) * beam.jaggedness;
    float envelope = min(end_distance / (2.5 * max(beam.amplitude, beam.arc_distance)), 1.0);
    envelope *= 2.0 - envelope;

    // A fork leaves the body at the start of each cell of two wavelengths, and thins until the cell ends.
    vec2 fork_phase = 0.5 * phase + vec2(0.2, 0.7);
    vec2 fork_cell = 2.0 * floor(fork_phase);
    vec2 progress = fract(fork_phase);
    vec2 side = vec2(hash22(vec2(fork_cell.x, row + 4.0)).x, hash22(vec2(fork_cell.y, row + 5.0)).x);
    vec2 fork_offset = (0.4 * sign(side) + 0.35 * side) * progress * (2.0 - progress)
        + vec2(0.25, -0.25) * detail.y * min(5.0 * progress, 1.0);
    vec2 coil_angle = 0.5 * TAU * phase + bend.y + vec2(0.0, 2.6);
    vec2 coil_offset = (0.8 + 0.2 * detail.y) * sin(coil_angle);

    Paths paths;
    paths.body = beam.amplitude * envelope * (0.55 * bend.x + 0.45 * detail.x);
    paths.glow = beam.amplitude * envelope * (0.55 * bend.x + 0.18 * detail.x);
    paths.arcs = paths.body + beam.arc_distance * envelope * mix(coil_offset, fork_offset, beam.jaggedness);
    paths.arc_widths = mix(0.7 + 0.3 * cos(coil_angle), 1.0 - progress * progress, beam.jaggedness);
    return paths;
}

// Returns the profile of a line at `offset` from its center: 1 there, and 0 at BAND_EXTENT half widths.
float get_band(vec2 offset, float half_width) {
    float drawn_half_width = max(half_width, MIN_HALF_WIDTH);
    float brightness = min((PIXEL_GRID ? 2.5 : 1.0) * half_width / drawn_half_width, 1.0);  // pixel art keeps its core
    return (1.0 - smoothstep(0.0, BAND_EXTENT, length(offset) / drawn_half_width)) * brightness;
}

float get_line_heat(vec2 offset, float half_width, float core_width) {
    return 0.95 * get_band(offset, half_width) + 1.15 * get_band(offset, half_width * core_width);
}

// Returns the heat of a flare at `offset` from its center. `ray_phase` animates its rays.
float get_flare_heat(vec2 offset, float radius, float ray_phase, float ray_strength) {
    float center_distance = length(offset);
    if (center_distance >= radius) return 0.0;
    vec2 direction = offset / max(center_distance, 1e-3);
    float ray = smoothstep(-0.3, 0.9, sample_billows(1.6 * direction + vec2(ray_phase, 5.0)).density);
    float fraction = center_distance / radius;
    float profile = 0.12 + ray_strength * ray + 2.4 / (1.0 + 40.0 * fraction * fraction);
    return profile * (1.0 - fraction) * (1.0 - fraction) * min(radius, 1.0);
}

void main() {
    BeamParams beam = read_params();
    vec2 position = beam_position;
    if (PIXEL_GRID) {
        position = (get_cell_center() - beam.start_position) * mat2(beam.x_axis, -beam.x_axis.y, beam.x_axis.x);
    }
    float x = clamp(position.x, 0.0, beam.beam_length);
    float phase = x / beam.wavelength - beam.scroll_phase;
    float half_width = beam.half_width * mix(1.0, beam.end_width, x / max(beam.beam_length, 1e-3));

    Paths paths = Paths(0.0, 0.0, vec2(0.0), vec2(0.0));
    float heat = 0.0;
    if (beam.amplitude + beam.arc_distance > 0.0) {
        paths = get_paths(beam, phase, min(x, beam.beam_length - x));
        vec2 arc_half_widths = half_width * beam.arc_width * paths.arc_widths;
        heat = ARC_HEAT * get_line_heat(position - vec2(x, paths.arcs.x), arc_half_widths.x, 0.5)
            + ARC_HEAT * get_line_heat(position - vec2(x, paths.arcs.y), arc_half_widths.y, 0.5);
    }

    // Two layers of noise, stretched along the beam, move at different speeds.
    float lateral = (position.y - paths.body) / max(beam.half_width, 1.5);
    float width_noise = sample_billows(vec2(phase, 0.22 * lateral + beam.seed)).density;
    float heat_noise = sample_billows(vec2(phase - beam.scroll_phase, 0.6 * lateral + 0.3 * width_noise)).density;
    float body_half_width = half_width * (1.0 + MAX_WIDTH_GAIN * beam.turbulence * width_noise);
    float body_heat = get_line_heat(position - vec2(x, paths.body), body_half_width, beam.core_width);
    heat = max(heat, body_heat * (1.0 + 0.55 * beam.turbulence * heat_noise));

    float glow_radius = half_width * beam.glow_width;
    float glow = max(1.0 - distance(position, vec2(x, paths.glow)) / max(glow_radius, 1e-3), 0.0);
    heat += 0.26 * glow * glow * (1.0 + beam.turbulence * heat_noise) * min(glow_radius, 1.0);
    heat += get_flare_heat(position, beam.flare_radius, beam.ray_phase, 0.2);
    heat += get_flare_heat(position - vec2(beam.beam_length, 0.0), beam.impact_radius, -2.0 * beam.ray_phase, 0.9);
    heat *= beam.heat;

    vec3 color = mix(beam.glow_color, beam.fringe_color, smoothstep(0.15, 0.8, heat));
    float core_heat = max(heat - 0.65, 0.0);
    color = mix(beam.core_color, color, exp(-1.2 * core_heat * core_heat));
    float transparency = clamp(1.0 - 0.85 * heat, 0.0, 1.0);
    write_emissive(vec4(color, 1.0) * (1.0 - transparency * transparency) * beam.alpha, beam.cover, beam.color_steps);
}
