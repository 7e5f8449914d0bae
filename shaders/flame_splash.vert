// Draws the part of a flame that the ground deflects, as one quad on the surface around the impact point.
#include "vertex_common.glsl"
#include "flame_attributes.glsl"
#include "flame_splash_params.glsl"

void main() {
    Style style = load_style(style_index);
    vec2 normal = get_ground_normal();
    vec2 tangent = rotate_left(normal);
    float incidence = -dot(exhaust_direction, normal);  // 1 if the flame points straight at the ground
    float nozzle_height = get_ground_height(nozzle_position);
    float impact_distance = max(nozzle_height, 0.0) / max(incidence, 1e-3);
    float cut_length = max(flame_length - impact_distance, 0.0);
    float cut_fraction = cut_length / max(flame_length, 1e-20);
    float bias = dot(exhaust_direction, tangent);

    SplashParams splash;
    splash.impact_point = nozzle_position + exhaust_direction * impact_distance - normal * min(nozzle_height, 0.0);
    splash.lengths = (1.1 * cut_length * sqrt(0.5 + 0.5 * vec2(-bias, bias) * abs(bias)) + half_width) * 1.2;
    splash.lengths *= min(1.0 + vec2(-bias, bias), 1.0) + 0.01;
    splash.thickness = (0.75 * half_width + 0.08 * cut_length) * sqrt(cut_fraction * max(incidence, 0.0));
    splash.pixels_per_unit = get_pixels_per_unit(splash.impact_point);
    float strength = outer_color.a * smoothstep(0.0, 0.3, cut_fraction) * smoothstep(0.0, 0.3, incidence);
    strength *= 1.0 - smoothstep(0.0, half_width + 1e-20, -nozzle_height);  // a nozzle may be underground
    float core_fraction = smoothstep(1.0 - 1.6 * style.core_length - 1e-3, 1.0, cut_fraction);
    splash.outer_color = outer_color.rgb * strength * (style.main_alpha + style.second_alpha + style.glow_alpha);
    splash.core_color = core_color.rgb * strength * style.core_alpha * (0.25 + 0.75 * core_fraction);
    splash.turbulence = min((0.35 + 0.65 * style.turbulence) * flicker_scale, 1.0);
    splash.turbulence_phase = turbulence_phase;
    splash.cover = style.cover;
    splash.color_steps = style.color_steps;
    write_params(splash);

    vec2 corner = get_quad_corner();
    float padding = EDGE_PADDING / splash.pixels_per_unit;
    float lateral = corner.x < 0.0 ? -splash.lengths.x - padding : splash.lengths.y + padding;
    float height = corner.y < 0.0 ? -padding : MAX_SPLASH_HEIGHT * splash.thickness + padding;
    bool is_visible = strength > 0.0 && splash.thickness > 0.0 && is_emissive_pass(style.cover);
    write_vertex(splash.impact_point + tangent * lateral + normal * height, is_visible);
}
