// Draws each fireball as round lobes on a golden-angle spiral, from the outermost to the central one. Each lobe has
// its own start time and lifetime, and is a hexagon in one triangle strip, whose first and last vertices are doubled.
#include "vertex_common.glsl"
#include "noise.glsl"
#include "burst_common.glsl"
#include "burst_fireball_params.glsl"

const float MAX_LOBE_COUNT = 24.0;
const float MAX_START_AGE = 0.32;
const float GOLDEN_ANGLE = 2.3999632;

out vec2 lobe_position;  // in lobe space

void main() {
    Style style = load_style(style_index);
    float lobe_count = min(floor(11.0 * sqrt(detail_scale)), MAX_LOBE_COUNT);
    float lobe_index = lobe_count - 1.0 - float(gl_VertexID / 8);
    vec2 cell = floor(seed * vec2(4093.0, 61.0)) + vec2(lobe_index, 0.0);
    vec4 random_values = vec4(hash22(cell), hash22(cell + vec2(0.0, 7.0)));
    vec4 jitter = style.turbulence * random_values;
    float eccentricity = sqrt(max(lobe_index, 0.0) / (lobe_count - 1.0));

    // Three harmonics of the angle push the lobes out into a few arms.
    float angle = GOLDEN_ANGLE * lobe_index + TAU * seed + 0.4 * jitter.x;
    vec2 outward = eccentricity * vec2(cos(angle), sin(angle));
    vec3 phases = TAU * fract(seed * vec3(97.0, 331.0, 577.0));
    float arm = dot(cos(vec3(2.0, 3.0, 5.0) * angle + phases), vec3(0.3, 0.5, 0.35)) * style.turbulence + 0.55 * jitter.z;

    // The lobes at the ends of the arms ignite last, and those between the arms burn out first.
    float stagger = eccentricity * eccentricity * smoothstep(-0.4, 0.8, arm);
    float start = MAX_START_AGE * stagger;
    float end = 1.0 - eccentricity * (0.2 + 0.15 * random_values.w) * (1.0 - stagger);
    float age = (get_fireball_age(style) - start) / (end - start);

    float fireball_radius = radius * style.fireball_size;
    float travel = mix(0.25, 0.6, stagger);
    travel += (0.74 - travel) * ease_out(age, 8.0) + 0.38 * ease_out(age, 1.2);
    float growth = mix(0.45, 0.0, min(stagger * 5.0, 1.0));
    growth += (0.88 - growth) * ease_out(age, 11.0) + 0.27 * age;
    float size = (0.56 - 0.13 * eccentricity + 0.09 * jitter.y) * pow(11.0 / lobe_count, 0.32);
    float lobe_radius = fireball_radius * size * growth;

    LobeParams lobe;
    lobe.center = get_burst_center() + outward * fireball_radius * travel * (0.78 + 0.36 * arm);
    lobe.inverse_radius = 1.0 / lobe_radius;
    lobe.pixels_per_radius = lobe_radius * get_pixels_per_unit(lobe.center);
    lobe.noise_offset = random_values.xy * CELLS_PER_TILE;
    lobe.outward = outward;
    lobe.age = age;
    lobe.cooling = -0.05 + 0.05 * eccentricity + (0.99 + 0.2 * eccentricity + 0.3 * random_values.x) * age;
    lobe.noise_frequency = pow(min(detail_scale, 16.0), 0.15);
    lobe.turbulence = style.turbulence;
    lobe.smoke = style.smoke * (style.color_steps > 0.0 ? 1.0 : sqrt(style.smoke));  // less, because lobes overlap
    lobe.opacity = style.fireball;
    lobe.cover = style.cover;
    lobe.color_steps = style.color_steps;
    lobe.gradient = get_burst_gradient(style);
    write_params(lobe);

    lobe_position = get_polygon_corner(clamp(gl_VertexID % 8 - 1, 0, 5), 6) * (1.0 + EDGE_PADDING / lobe.pixels_per_radius);

    bool exists = lobe_index >= 0.0 && age >= 0.0 && age < 1.0 && lobe.pixels_per_radius > 1e-3 && style.fireball > 0.0;
    write_vertex(lobe.center + lobe_position * lobe_radius, exists && is_blended_pass(OVERLAY_PASS, style.cover));
}
