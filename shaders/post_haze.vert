// Draws the heat haze of a flame as a quad. It starts behind the nozzle, so that the ship's own hull stays sharp.
#include "vertex_common.glsl"
#include "flame_attributes.glsl"
#include "post_haze_params.glsl"

uniform float opacity;

out vec2 haze_position;  // x is from 0 at the start to 1 at the end, and y from -1 to 1 across

const float MAX_AMPLITUDE = 0.8;  // in texels, at a strength of 1

// In flame lengths. Culling assumes that the haze ends within two.
const float HAZE_START = 0.4;
const float HAZE_END = 2.0;

void main() {
    Style style = load_style(style_index);
    float haze_half_width = 2.6 * half_width;
    float strength = style.haze * min(flicker_scale, 1.0) * opacity * outer_color.a;
    float max_amplitude = MAX_AMPLITUDE / get_pixels_per_unit(nozzle_position);
    float amplitude = strength * min(0.22 * min(half_width, 0.12 * flame_length), max_amplitude);
    vec2 lateral_direction = rotate_left(exhaust_direction);
    mat2 world_to_pixel = get_world_to_pixel(nozzle_position);

    HazeParams haze;
    haze.axial_amplitude = world_to_pixel * exhaust_direction * amplitude;
    haze.lateral_amplitude = world_to_pixel * lateral_direction * amplitude;
    haze.noise_scale = vec2(14.0, 3.0);
    haze.noise_scroll = turbulence_phase * NOISE_PERIOD / (2.0 * PI);
    write_params(haze);

    vec2 corner = get_quad_corner();
    haze_position = vec2(0.5 * corner.x + 0.5, corner.y);
    vec2 axial = exhaust_direction * flame_length * mix(HAZE_START, HAZE_END, haze_position.x);
    write_vertex(nozzle_position + axial + lateral_direction * haze_half_width * corner.y, amplitude > 0.0);
}
