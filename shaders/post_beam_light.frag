// Shades a beam's light as a line light, plus a point light at each end.
#include "post_beam_light_params.glsl"

in vec2 light_position;
out vec4 fragment_color;

void main() {
    BeamLightParams light = read_params();
    vec3 x_distances = light_position.x - vec3(clamp(light_position.x, 0.0, light.beam_length), 0.0, light.beam_length);
    vec3 squared_distances = x_distances * x_distances + light_position.y * light_position.y;
    vec3 windows = max(1.0 - squared_distances, 0.0);
    vec3 falloffs = windows * windows / (1.0 + vec3(30.0, 20.0, 12.0) * squared_distances);
    fragment_color = vec4(light.color * dot(falloffs, vec3(0.7, light.end_intensities)), 0.0);
}
