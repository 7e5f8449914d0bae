// Adds the game's emissive sprites to the emission, where they show in the frame.
#include "color.glsl"
#include "post_sampling.glsl"

uniform highp sampler2D other_scene;  // those sprites alone, premultiplied, in framebuffer coordinates

out vec4 fragment_color;

const float GAIN = 1.5;  // an effect's core is overexposed too

// A sprite that nothing covers leaves its own color in the frame, plus at most 1 - alpha of its background.
vec3 get_visible_color(vec2 pixel) {
    vec4 sprite = sample_frame(other_scene, pixel);
    vec3 background = min(sample_scene(pixel).rgb, 1.0) - sprite.rgb;
    float mismatch = max(get_max_channel(-background), 0.5 * (get_max_channel(background) + sprite.a - 1.0));
    return sprite.rgb * (1.0 - smoothstep(0.05, 0.25, mismatch));
}

void main() {
    vec2 position = gl_FragCoord.xy * EMISSION_SCALE;
    vec3 sum = vec3(0.0);
    for (int index = 0; index < 4; index++) sum += get_visible_color(position + vec2(index & 1, index >> 1) - 0.5);
    fragment_color = vec4(0.25 * GAIN * sum, 0.0);
}
