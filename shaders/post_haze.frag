// Shades heat haze: noise that scrolls away from the nozzle, within a plume that widens and fades.
#include "noise.glsl"
#include "post_displacement.glsl"
#include "post_haze_params.glsl"

in vec2 haze_position;

void main() {
    HazeParams haze = read_params();
    float lateral = haze_position.y / (0.55 + 0.45 * haze_position.x);
    float envelope = smoothstep(0.0, 0.4, haze_position.x) * (1.0 - smoothstep(0.5, 1.0, haze_position.x));
    envelope *= 1.0 - smoothstep(0.3, 1.0, abs(lateral));
    vec2 noise = sample_value_noise(haze_position * haze.noise_scale - vec2(haze.noise_scroll, 0.0));
    write_haze(envelope * (noise.x * haze.axial_amplitude + noise.y * haze.lateral_amplitude));
}
