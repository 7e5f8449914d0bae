// Draws each flame as one triangle that bounds its four cones. flame.frag computes the exact outlines.
#include "vertex_common.glsl"
#include "flame_attributes.glsl"
#include "flame_params.glsl"

out vec2 flame_position;     // in flame space

float get_max_component(vec4 values) {
    return max(max(values.x, values.y), max(values.z, values.w));
}

// Returns a corner of a triangle around the trapezoid that spans `x_range` and has `half_widths` at its two ends.
vec2 get_bounding_corner(int corner_index, vec2 x_range, vec2 half_widths) {
    float height = x_range[1] - x_range[0];
    float tip_extension = height * half_widths[1] / max(half_widths[0] - half_widths[1], half_widths[1]);
    float base_half_width = max(half_widths[0], half_widths[1] * (height + tip_extension) / tip_extension);
    if (corner_index == 2) return vec2(x_range[1] + tip_extension, 0.0);
    return vec2(x_range[0], corner_index == 0 ? base_half_width : -base_half_width);
}

void main() {
    Style style = load_style(style_index);
    FlameParams flame;

    vec4 lengths = vec4(style.glow_length, 1.0, style.core_length, style.second_length * secondary_stretch);
    vec4 widths = vec4(style.glow_width, 1.0, style.core_width, style.second_width);
    flame.alphas = vec4(style.glow_alpha, style.main_alpha, style.core_alpha, style.second_alpha) * outer_color.a;
    flame.alphas *= vec4(greaterThan(min(lengths, widths), vec4(1e-4)));  // hides the cones that have no area
    lengths = max(lengths, 1e-4);
    widths = max(widths, 1e-4);
    flame.inverse_lengths = 1.0 / lengths;
    flame.inverse_widths = 1.0 / widths;
    flame.outer_color = outer_color.rgb;
    flame.core_color = core_color.rgb;
    flame.cover = style.cover;
    flame.color_steps = style.color_steps;

    // A tapered flame is a shorter one that starts further back, with a pointed base that reaches the nozzle.
    float cone_length = flame_length * (1.0 - style.base_taper);
    vec2 base_position = nozzle_position + exhaust_direction * (flame_length * style.base_taper);

    // The scale of an edge is the cone's height above it in pixels: the parallelogram's area over the edge's length.
    vec2 x_axis = exhaust_direction * cone_length;
    vec2 y_axis = rotate_left(exhaust_direction) * half_width;
    mat2 world_to_pixel = get_world_to_pixel(base_position);
    vec2 x_pixels = world_to_pixel * x_axis;
    vec2 y_pixels = world_to_pixel * y_axis;
    float area = abs(x_pixels.x * y_pixels.y - x_pixels.y * y_pixels.x);
    vec4 squared_sides = lengths * lengths * dot(x_pixels, x_pixels) + widths * widths * dot(y_pixels, y_pixels);
    vec4 skew = 2.0 * lengths * widths * dot(x_pixels, y_pixels);
    flame.base_scales = lengths * area / length(y_pixels);
    flame.left_scales = lengths * widths * area * inversesqrt(squared_sides - skew);
    flame.right_scales = lengths * widths * area * inversesqrt(squared_sides + skew);

    flame.base_depths = style.base_taper > 0.0
        ? style.base_taper / ((1.0 - style.base_taper) * lengths)
        : min(style.rounded_base * widths * half_width / (lengths * flame_length), 0.5);
    flame.bulge = style.bulge;
    flame.softness = style.softness;
    flame.turbulence = min(style.turbulence * flicker_scale, 1.0);
    flame.outline = style.base_taper > 0.0 ? TAPERED_OUTLINE : style.is_shaped > 0.0 ? ROUNDED_OUTLINE : PLAIN_OUTLINE;
    flame.noise_scale = vec2(style.turbulence_detail, (0.4 + 0.12 * style.turbulence_detail) * style.turbulence_stretch);
    flame.turbulence_phase = turbulence_phase;
    flame.diamond_count = style.diamond_count;
    flame.diamond_strength = style.diamonds;
    flame.opacity = outer_color.a;
    flame.base_position = base_position;
    flame.world_to_flame = vec4(x_axis / dot(x_axis, x_axis), y_axis / dot(y_axis, y_axis));
    write_params(flame);

    // Bound a cone as long as the longest and as wide as the widest. This must match flame_plume.glsl.
    vec2 size = vec2(get_max_component(lengths), get_max_component(widths));
    vec2 padding = EDGE_PADDING * vec2(length(y_pixels), length(x_pixels)) / (area * size);
    float base_depth = get_max_component(flame.base_depths * lengths) / size.x;
    vec2 x_range = vec2(-base_depth - padding.x, 1.0 / (1.0 - 0.25 * flame.turbulence) + padding.x);
    vec2 half_widths = vec2(1.0 + padding.x + base_depth, 1.2 * flame.turbulence) + 0.75 * style.bulge + padding.y;
    flame_position = get_bounding_corner(gl_VertexID, x_range, half_widths) * size;

    bool is_visible = flame_length > 0.0 && area > 1e-6 && outer_color.a > 0.0;
    vec2 position = base_position + x_axis * flame_position.x + y_axis * flame_position.y;
    write_vertex(position, is_emissive_pass(style.cover) && is_visible);
}
