// Shades two lobes of fire that flow along the ground, away from a flame's impact point.
#include "fragment_common.glsl"
#include "noise.glsl"
#include "flame_splash_params.glsl"

void main() {
    SplashParams splash = read_params();
    vec2 normal = get_ground_normal();
    vec2 offset = (PIXEL_GRID ? get_cell_center() : world_position) - splash.impact_point;
    float lateral = dot(offset, vec2(-normal.y, normal.x));
    float axial = min(abs(lateral) / (lateral < 0.0 ? splash.lengths.x : splash.lengths.y), 1.0);
    float height = dot(offset, normal) / max(splash.thickness, 1.0 / splash.pixels_per_unit);

    // The noise scrolls outward on both sides. It has no effect at the impact point, where the sides meet.
    float scroll = splash.turbulence_phase * NOISE_PERIOD / TAU;
    vec2 coordinates = vec2(5.0 * axial - scroll, 1.3 * height + (lateral < 0.0 ? 0.0 : 37.0));
    vec2 noise = 0.65 * sample_value_noise(coordinates) + 0.35 * sample_value_noise(coordinates * vec2(2.0, 2.5));
    noise *= splash.turbulence * smoothstep(0.0, 0.35, axial);

    // Each lobe thickens as it slows down, and then tapers to its tip.
    float outline = (0.8 + 2.6 * axial) * (1.0 - axial * axial) * (1.0 + 0.5 * noise.x);
    float radial = max(height, 0.0) / max(outline, 1e-3);
    float body = (1.0 - smoothstep(0.1, 1.0, radial)) * (1.0 - axial) * max(1.0 + 1.1 * noise.y, 0.0);
    float core = (1.0 - smoothstep(0.0, 0.7, radial)) * (1.0 - smoothstep(0.0, 0.55, axial));
    write_emissive(make_emissive(splash.outer_color * body + splash.core_color * core), splash.cover, splash.color_steps);
}
