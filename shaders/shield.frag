// A shield is a sphere with a bright rim. Waves spread from the impact point and light its hexagonal cells.
#include "fragment_common.glsl"
#include "gradient.glsl"
#include "shield_params.glsl"

in vec2 burst_position;

// Returns the distance to the nearest edge of a hexagonal grid: 0 on an edge, and 0.5 at the center of a cell.
float get_hexagon_edge_distance(vec2 position) {
    const vec2 PERIOD = vec2(1.0, 1.7320508);
    vec2 even_row_offset = mod(position, PERIOD) - 0.5 * PERIOD;
    vec2 odd_row_offset = mod(position - 0.5 * PERIOD, PERIOD) - 0.5 * PERIOD;
    bool is_even_row = dot(even_row_offset, even_row_offset) < dot(odd_row_offset, odd_row_offset);
    vec2 offset = abs(is_even_row ? even_row_offset : odd_row_offset);
    return 0.5 - max(offset.x, dot(offset, 0.5 * PERIOD));
}

// Returns the intensity of the cell edges, projected onto the sphere, whose surface is at `height` here. Cells that
// would be only a few pixels wide fade to a constant.
float get_cell_pattern(ShieldParams shield, vec2 position, float height) {
    float cells_per_radius = 0.75 * shield.cell_count / (1.0 + height);
    float cell_pixels = shield.pixels_per_radius / max(cells_per_radius, 1e-3);
    float edge_distance = get_hexagon_edge_distance(position * cells_per_radius);
    float edge = 1.0 - smoothstep(0.0, 0.04 + 1.0 / cell_pixels, edge_distance);
    return mix(0.25, edge, smoothstep(3.0, 7.0, cell_pixels) * step(0.5, shield.cell_count));
}

// The terms of a fragment that are the same for every hit.
struct Surface {
    vec2 position;  // in burst space
    float half_pixel;
    float coverage;
    float cell_pattern;
    float rim;
};

// Returns the glow of the whole shield after one hit at `impact`, which is zero for a hit from all directions.
float get_hit_glow(Surface surface, vec2 impact, float normalized_age) {
    bool is_directional = dot(impact, impact) > 0.5;
    float remaining_life = 1.0 - normalized_age;
    float impact_distance = length(surface.position - impact);
    float impact_proximity = is_directional ? exp(-1.1 * impact_distance * impact_distance) : 0.55;

    float wave_range = is_directional ? 2.0 : 1.0;
    float wave_depth = wave_range * (0.1 + 0.95 * (1.0 - remaining_life * remaining_life)) - impact_distance;
    float wake = smoothstep(-surface.half_pixel, 0.03 + surface.half_pixel, wave_depth) * exp(-3.0 * max(wave_depth, 0.0));
    float crest = 0.5 + 0.499 * cos(21.0 * (wave_depth - 0.04));
    float attenuation = is_directional ? 1.15 - 0.5 * impact_distance : 0.8;
    float waves = wake * (0.16 + 0.9 * crest * crest * crest) * attenuation;
    float cells = surface.cell_pattern * (0.6 * wake * attenuation + 0.45 * impact_proximity * (0.3 + remaining_life));

    float rim = (0.3 + impact_proximity * (0.5 + 1.1 * remaining_life)) * surface.rim;
    float impact_flash = 2.6 * exp(-6.0 * impact_distance) * remaining_life * remaining_life * remaining_life;
    return (rim + (waves + cells) * surface.coverage + impact_flash) * min(1.5 * remaining_life, 1.0);
}

// Returns the shield at `position`, in burst space.
vec4 shade_shield(ShieldParams shield, vec2 position) {
    float radial = length(position);
    float half_pixel = 0.5 / shield.pixels_per_radius;
    float height = sqrt(max(1.0 - radial * radial, 0.0));
    float coverage = get_edge_coverage((1.0 - radial) * shield.pixels_per_radius);
    float fresnel = 0.1 + 0.9 * (1.0 - height) * (1.0 - height);
    float rim = exp(-abs(radial - 1.0) / (0.03 + half_pixel)) + 0.8 * fresnel * coverage;
    vec2 sprite_position = position * mat2(shield.rotation, -shield.rotation.y, shield.rotation.x);
    Surface surface = Surface(position, half_pixel, coverage, get_cell_pattern(shield, sprite_position, height), rim);

    // The maximum over the hits, unlike their sum, cannot saturate.
    float glow = 0.0;
    while (shield.normalized_ages.x < 1.0) {
        glow = max(glow, get_hit_glow(surface, vec2(shield.impact_x.x, shield.impact_y.x), shield.normalized_ages.x));
        shield.impact_x = shield.impact_x.yzww;
        shield.impact_y = shield.impact_y.yzww;
        shield.normalized_ages = vec4(shield.normalized_ages.yzw, 1.0);
    }
    float intensity = shield.ripple_strength * glow;
    intensity *= 1.0 - smoothstep(1.05, SHIELD_EXTENT, radial);
    vec3 hue = sample_gradient(shield.gradient, float(MAX_STOPS), 1.0 - 0.75 * intensity);
    vec4 color = make_emissive(hue * min(1.5 * intensity, 1.0));
    color.a *= 1.0 + 0.3 * coverage * (1.0 - color.a);  // extra occlusion, so that blue is visible on a blue sky
    return color;
}

void main() {
    ShieldParams shield = read_params();
    vec2 position = PIXEL_GRID ? (get_cell_center() - shield.center) * shield.inverse_radius : burst_position;
    write_blended(shade_shield(shield, position), shield.cover, shield.color_steps);
}
