// Shades a point light with an inverse-square falloff, windowed so that it reaches 0 at the light's radius.
#include "post_light_params.glsl"

in vec2 light_position;
out vec4 fragment_color;

void main() {
    LightParams light = read_params();
    float squared_distance = dot(light_position, light_position);
    float window = max(1.0 - squared_distance, 0.0);
    fragment_color = vec4(light.color * window * window / (1.0 + light.sharpness * squared_distance), 0.0);
}
