// A shield is an ellipsoid with a bright rim. Waves spread from the impact point and light its hexagonal cells.
#include "fragment_common.glsl"
#include "gradient.glsl"
#include "shield_params.glsl"

in vec2 shield_position;

// Returns the distance to the nearest edge of a hexagonal grid: 0 on an edge, and 0.5 at the center of a cell.
float get_hexagon_edge_distance(vec2 position) {
    const vec2 PERIOD = vec2(1.0, 1.7320508);
    vec2 even_row_offset = mod(position, PERIOD) - 0.5 * PERIOD;
    vec2 odd_row_offset = mod(position - 0.5 * PERIOD, PERIOD) - 0.5 * PERIOD;
    bool is_even_row = dot(even_row_offset, even_row_offset) < dot(odd_row_offset, odd_row_offset);
    vec2 offset = abs(is_even_row ? even_row_offset : odd_row_offset);
    return 0.5 - max(offset.x, dot(offset, 0.5 * PERIOD));
}

// Returns the intensity of the cell edges, projected onto the ellipsoid, whose surface is at `height` here. Cells that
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
    vec2 position;  // in shield space
    float inverse_size;  // 1 over the mean of the semi-axes
    float detail_size;
    float half_pixel;
    float coverage;
    float cell_pattern;
    float rim;
};

// Returns the glow of the whole shield (x) and of the contact point (y) after one hit at `impact`, which is zero for
// a hit from all directions.
vec2 get_hit_glow(Surface surface, float radial, vec2 impact, float normalized_age) {
    bool is_directional = dot(impact, impact) > 0.5;
    float remaining_life = 1.0 - normalized_age;
    float contact_distance = length(surface.position - impact);
    float impact_distance = is_directional ? contact_distance * surface.inverse_size : radial;
    float impact_proximity = is_directional ? exp(-1.6 * impact_distance * impact_distance) : 0.55;

    float wave_range = is_directional ? 2.0 : 1.0;
    float wave_depth = wave_range * (0.1 + 0.95 * (1.0 - remaining_life * remaining_life)) - impact_distance;
    float wake = smoothstep(-surface.half_pixel, 0.03 + surface.half_pixel, wave_depth) * exp(-3.0 * max(wave_depth, 0.0));
    float crest = 0.5 + 0.499 * cos(21.0 * (wave_depth - 0.04));
    float attenuation = is_directional ? max(1.0 - 0.4 * impact_distance, 0.0) : 0.8;
    float waves = wake * (0.1 + 0.6 * crest * crest * crest) * attenuation;
    float cells = surface.cell_pattern * (0.6 * wake * attenuation + 0.4 * impact_proximity * (0.3 + remaining_life));
    float rim = (0.35 + impact_proximity * (0.4 + 0.7 * remaining_life)) * surface.rim;

    float contact = is_directional ? exp(-7.0 * contact_distance / surface.detail_size) * (1.5 + 2.0 * surface.rim) : 0.0;
    return vec2(rim + (waves + cells) * surface.coverage, contact * remaining_life * remaining_life) * min(1.5 * remaining_life, 1.0);
}

// Returns the shield at `position`, in shield space.
vec4 shade_shield(ShieldParams shield, vec2 position) {
    vec2 unit_position = position / shield.semi_axes;
    float radial = max(length(unit_position), 1e-4);
    float rim_distance = (radial - 1.0) * radial / max(length(unit_position / shield.semi_axes), 1e-4);
    float half_pixel = 0.5 / shield.pixels_per_radius;
    float height = sqrt(max(1.0 - radial * radial, 0.0));
    float coverage = get_edge_coverage(-rim_distance * shield.pixels_per_radius);
    float fresnel = 0.1 + 0.9 * (1.0 - height) * (1.0 - height);
    float rim = exp(-abs(rim_distance) / (0.03 * shield.detail_size + 0.75 * half_pixel)) + 0.6 * fresnel * coverage;
    float inverse_size = 2.0 / (shield.semi_axes.x + shield.semi_axes.y);
    float cell_pattern = get_cell_pattern(shield, position, height);
    Surface surface = Surface(position, inverse_size, shield.detail_size, half_pixel, coverage, cell_pattern, rim);

    // The maximum over the hits, unlike their sum, cannot saturate.
    vec2 glow = vec2(0.0);
    while (shield.normalized_ages.x < 1.0) {
        glow = max(glow, get_hit_glow(surface, radial, vec2(shield.impact_x.x, shield.impact_y.x), shield.normalized_ages.x));
        shield.impact_x = shield.impact_x.yzww;
        shield.impact_y = shield.impact_y.yzww;
        shield.normalized_ages = vec4(shield.normalized_ages.yzw, 1.0);
    }
    // Only the contact point reaches the hottest color.
    float intensity = shield.ripple_strength * (glow.x / (1.0 + 0.45 * glow.x) * 1.15 + glow.y);
    intensity *= 1.0 - smoothstep(0.1, 1.0, rim_distance / (GLOW_WIDTH * shield.detail_size));
    vec3 hue = sample_gradient(shield.gradient, float(MAX_STOPS), 1.0 - 0.6 * intensity);
    vec4 color = make_emissive(hue * min(1.4 * intensity, 1.0));
    color.a *= 1.0 + 0.3 * coverage * (1.0 - color.a);  // extra occlusion, so that blue is visible on a blue sky
    return color;
}

void main() {
    ShieldParams shield = read_params();
    vec2 position = shield_position;
    if (PIXEL_GRID) position = (get_cell_center() - shield.center) * mat2(shield.x_axis, -shield.x_axis.y, shield.x_axis.x);
    write_blended(shade_shield(shield, position), shield.cover, shield.color_steps);
}
