// A burst's light. It peaks with the flash, and then fades and reddens as the burst cools.
#include "vertex_common.glsl"
#include "burst_common.glsl"
#include "post_light_vertex.glsl"

void main() {
    Style style = load_style(style_index);
    float age = get_fireball_age(style);
    float heat = 1.0 - smoothstep(0.0, 0.85, age);
    float glow = max(style.fireball, 0.4 * max(style.ripple, style.ring)) * heat * heat;
    float intensity = style.light * (5.0 * get_flash_strength(style, get_normalized_age(style)) + 6.0 * glow);
    write_light(get_burst_center(), style.light_size * radius, get_burst_color(style, 0.38 + 0.3 * age), intensity, 10.0);
}
