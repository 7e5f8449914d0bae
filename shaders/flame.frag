// Shades the four cones of a flame at once. Each fades from base to tip, and is antialiased analytically.
#include "fragment_common.glsl"
#include "flame_params.glsl"

in vec2 flame_position;

// Returns the fraction of the pixel that is between the two sides of each cone. The coverages of the sides are
// summed, so a tip that is thinner than a pixel fades out.
vec4 get_side_coverage(FlameParams flame, vec4 half_widths, vec4 lateral) {
    vec4 left_coverage = get_edge_coverage((half_widths - lateral) * flame.left_scales);
    vec4 right_coverage = get_edge_coverage((half_widths + lateral) * flame.right_scales);
    return max(left_coverage + right_coverage - 1.0, 0.0);
}

// Returns the total light of the four cones at these `intensities`.
vec3 sum_cone_colors(FlameParams flame, vec4 intensities) {
    vec4 weights = intensities * flame.alphas;
    return flame.outer_color * (weights.x + weights.y + weights.w) + flame.core_color * weights.z;
}

// Returns the light of four plain triangles at `position`, in flame space.
vec3 shade_triangles(FlameParams flame, vec2 position) {
    vec4 axial = position.x * flame.inverse_lengths;
    vec4 lateral = position.y * flame.inverse_widths;
    // A pixel on the base uses the width at the center of its covered part. Otherwise tiny flames have bright corners.
    float base_coverage = get_edge_coverage(axial.y * flame.base_scales.y);
    vec4 half_widths = 1.0 - max(axial, 0.5 * base_coverage / flame.base_scales);
    vec4 coverage = base_coverage * get_side_coverage(flame, half_widths, lateral);
    return sum_cone_colors(flame, clamp(1.0 - axial, 0.0, 1.0) * coverage);
}

#include "flame_plume.glsl"

void main() {
    FlameParams flame = read_params();
    vec2 position = flame_position;
    if (PIXEL_GRID) position = (get_cell_center() - flame.base_position) * mat2(flame.world_to_flame);
    bool is_shaped = SHAPED && flame.outline != PLAIN_OUTLINE;
    vec3 light = is_shaped ? shade_plume(flame, position) : shade_triangles(flame, position);
    write_emissive(make_emissive(light), flame.cover, flame.color_steps);
}
