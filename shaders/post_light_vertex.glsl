// Draws a point light as a quad.
#include "color.glsl"
#include "post_light_params.glsl"

uniform float opacity;

out vec2 light_position;  // in light radii

const float MAX_INTENSITY = 15.0;     // no sum of values below 16 can overflow a half float
const float MIN_LIGHT_RADIUS = 2.0;  // in texels. A smaller light would flicker as it moves, so it is dimmed instead.

// Outputs a vertex of the light. Its `tint` is saturated and normalized, so only `intensity` sets its brightness.
void write_light(vec2 center, float radius, vec3 tint, float intensity, float sharpness) {
    float drawn_radius = max(radius, MIN_LIGHT_RADIUS / get_pixels_per_unit(center));
    float peak = get_max_channel(tint);
    vec3 hue = tint - 0.8 * min(tint.r, min(tint.g, tint.b));
    hue /= max(get_max_channel(hue), 1e-4);
    intensity *= opacity * peak * (radius / drawn_radius) * (radius / drawn_radius);
    write_params(LightParams(hue * min(intensity, MAX_INTENSITY), sharpness));
    light_position = get_quad_corner();
    write_vertex(center + light_position * drawn_radius, intensity > 1e-3);
}
