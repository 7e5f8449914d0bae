// Shaped cones: the triangles with a rounded or tapered base, a bulge, soft edges, turbulence and shock diamonds.
//
//       _..---~~--..__
//     ( o  <>  <>  <>  >-~
//       `'---~~--''
#include "noise.glsl"

// Returns two channels of noise in [-1, 1] that scroll down the flame, the fine octave faster than the coarse.
vec2 sample_turbulence(FlameParams flame, vec2 position) {
    position *= flame.noise_scale;
    vec2 scroll = vec2(flame.turbulence_phase * NOISE_PERIOD / TAU, 0.0);
    vec2 coarse = sample_value_noise(position - scroll);
    return 0.65 * coarse + 0.35 * sample_value_noise(position * 2.7 + coarse * 0.6 - scroll * 3.0);
}

// Returns the light of four shaped cones at `position`, in flame space.
vec3 shade_plume(FlameParams flame, vec2 position) {
    vec4 axial = position.x * flame.inverse_lengths;
    vec4 lateral = position.y * flame.inverse_widths;

    // The flow is laminar at the nozzle, and becomes turbulent downstream.
    vec4 downstream = clamp(axial, 0.0, 1.0);
    vec2 turbulence = vec2(0.0);
    if (TURBULENT && flame.turbulence > 0.0) turbulence = sample_turbulence(flame, position) * flame.turbulence;
    lateral += turbulence.x * downstream * 0.9;
    axial *= 1.0 + turbulence.y * 0.25 * step(0.0, position.x);
    vec4 brightness = max(1.0 + turbulence.y * 1.3 * sqrt(downstream), 0.0);

    // Shock diamonds are stationary. The distance is 0 at the center of one, and 1 midway between two.
    vec4 diamond_distance = abs(2.0 * fract(downstream / flame.inverse_lengths * flame.diamond_count) - 1.0);
    vec4 narrowing = 1.0 - 0.22 * flame.diamond_strength * smoothstep(0.0, 1.0, 1.0 - diamond_distance);
    bool is_in_base = position.x < 0.0 && flame.base_depths.y > 0.0;
    vec4 base_fraction = min(-axial / max(flame.base_depths, 1e-6), 1.0);
    bool is_in_round_base = is_in_base && flame.outline == ROUNDED_OUTLINE;
    vec4 parabola = 1.0 - base_fraction * base_fraction;
    vec4 half_widths = is_in_base
        ? (is_in_round_base ? sqrt(parabola) : parabola)
        : (1.0 - axial) * (1.0 + 3.0 * flame.bulge * max(axial, 0.0)) * narrowing;

    vec4 base_coverage = get_edge_coverage((axial + flame.base_depths) * flame.base_scales);
    vec4 coverage = get_side_coverage(flame, half_widths, lateral) * base_coverage;

    // `radial` is 0 on the axis and 1 at the outline, which is widened by half a pixel so that it does not alias.
    vec4 half_pixel = 0.5 / flame.left_scales;
    vec4 base_lateral = lateral / (1.0 + half_pixel);
    vec4 radial = is_in_round_base
        ? sqrt(base_lateral * base_lateral + base_fraction * base_fraction)
        : abs(lateral) / (max(half_widths, 0.0) + half_pixel);
    vec4 edge_fade = flame.softness > 0.0 ? smoothstep(0.0, 1.0, (1.0 - radial) / flame.softness) : vec4(1.0);
    vec4 tip_fade = clamp(1.0 - axial, 0.0, 1.0);
    float diamond = 1.0 - smoothstep(0.25, 1.0, diamond_distance.y * 1.1 + radial.y * 1.35);
    diamond *= smoothstep(0.03, 0.8, tip_fade.y);

    vec3 cone_light = sum_cone_colors(flame, tip_fade * brightness * edge_fade * coverage);
    return cone_light + flame.core_color * (flame.diamond_strength * flame.opacity * diamond * coverage.y);
}
