// A flame's light. Its radius follows the flame's length, so it flickers and spools with the flame.
#include "vertex_common.glsl"
#include "flame_attributes.glsl"
#include "post_light_vertex.glsl"

void main() {
    Style style = load_style(style_index);
    vec2 center = nozzle_position + exhaust_direction * (0.4 * flame_length);
    center -= get_ground_normal() * clamp(get_ground_height(center), -0.4 * flame_length, 0.0);  // onto the ground
    float ignition = min(flame_length / max(3.0 * half_width, 1e-20), 1.0);  // fades a flame that is going out
    float cone_alpha = max(max(style.glow_alpha, style.main_alpha), max(style.core_alpha, style.second_alpha));
    float intensity = half_width > 0.0 ? 1.2 * style.light * outer_color.a * cone_alpha * ignition : 0.0;
    write_light(center, style.light_size * flame_length, outer_color.rgb, intensity, 14.0);
}
