// A beam's light: one quad around its whole length.
#include "vertex_common.glsl"
#include "color.glsl"
#include "beam_common.glsl"
#include "post_beam_light_params.glsl"

uniform float opacity;

out vec2 light_position;  // in beam space, in light radii

const float MIN_LIGHT_RADIUS = 2.0;  // in texels. A smaller light would flicker as it moves, so it is dimmed instead.

void main() {
    Style style = load_style(style_index);
    BeamFrame frame = get_beam_frame();
    float radius = style.light_size * width;
    float drawn_radius = max(radius, MIN_LIGHT_RADIUS / frame.pixels_per_unit);
    float strength = style.light * intensity * beam_opacity * opacity * get_flicker(style, 0.0) * radius / drawn_radius;
    vec2 end_intensities = vec2(1.2, 2.8) * min(vec2(style.flare_size, style.impact_size), 1.0);
    vec3 color = get_beam_color(style, 0.5) * min(strength, 4.0);
    write_params(BeamLightParams(color, frame.beam_length / drawn_radius, end_intensities));

    vec2 corner = get_quad_corner() * drawn_radius;
    corner = limit_to_view(frame, corner + vec2(corner.x > 0.0 ? frame.beam_length : 0.0, 0.0));
    light_position = corner / drawn_radius;
    write_vertex(from_beam_space(frame, corner), strength > 1e-3);
}
