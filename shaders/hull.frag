// Shades a sprite's silhouette, or the part of its image that is inside a cell, with glowing edges.
#include "fragment_common.glsl"
#include "atlas.glsl"
#include "hull_params.glsl"

// Returns a triangle wave from -1 to 1.
vec2 get_zigzag(vec2 phase) {
    return 4.0 * abs(fract(phase) - 0.5) - 1.0;
}

// Returns the distance from `point` to the nearest cut, which is positive inside the cell. Every cell displaces the
// point in the same way, so the jagged edges of neighbors match.
float get_cell_depth(HullParams hull, vec2 point) {
    vec2 jag = 0.7 * get_zigzag(mat2(1.7, 4.3, 4.9, -2.1) * point) + 0.3 * get_zigzag(mat2(-7.9, 9.1, 10.3, 6.7) * point);
    point += JAG_AMPLITUDE * jag;
    vec4 depths = min(
        hull.distance0 - hull.normal_x0 * point.x - hull.normal_y0 * point.y,
        hull.distance1 - hull.normal_x1 * point.x - hull.normal_y1 * point.y
    );
    return min(min(depths.x, depths.y), min(depths.z, depths.w));
}

void main() {
    HullParams hull = read_params();
    vec2 position = PIXEL_GRID ? get_cell_center() : world_position;
    vec2 point = hull.pivot + mat2(hull.world_to_pattern.xy, hull.world_to_pattern.zw) * (position - hull.center);
    vec2 uv = point / hull.image_size + 0.5;
    bool is_sharp = PIXEL_GRID || hull.is_pixelated > 0.0;
    vec2 inset = is_sharp ? vec2(0.0) : hull.inset;
    vec4 texel = sample_atlas(hull.texture_rect, mix(inset, 1.0 - inset, uv), is_sharp);
    float coverage = PIXEL_GRID && uv != clamp(uv, 0.0, 1.0) ? 0.0 : hull.color.a;

    vec3 color = hull.color.rgb * texel.a;
    vec3 emitted = 0.5 * color;
    if (hull.is_flash == 0.0) {
        // Pixel art breaks between its texels. The bias makes all fragments agree about a point on a texel's edge.
        vec2 texel_center = (floor(uv * hull.texture_rect.zw + 0.013) + 0.5) / hull.texture_rect.zw;
        if (hull.is_pixelated > 0.0) point = (texel_center - 0.5) * hull.image_size;
        float depth = get_cell_depth(hull, point);
        coverage *= get_edge_coverage(depth / max(is_sharp ? 0.0 : hull.softness, 1e-9));

        vec2 patches = get_zigzag(mat2(2.3, -1.1, 1.3, 2.9) * point);
        float intensity = 0.8 + 0.3 * (patches.x + patches.y);
        float temperature = hull.heat * intensity * exp(-max(depth, 0.0) / (0.5 * hull.edge_width * intensity));
        vec3 ember = smoothstep(vec3(-0.05, 0.0, 0.3), vec3(0.3, 1.0, 1.4), vec3(temperature)) * texel.a;
        float glow = smoothstep(0.03, 0.3, temperature);
        color = mix(hull.color.rgb * texel.rgb, ember, glow);
        emitted = ember * glow;
    }
    fragment_color = finalize_color(vec4(EMISSION ? emitted : color, texel.a) * coverage, 0.0);
}
