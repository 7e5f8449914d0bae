// Writes the first level of the blur pyramid: the emission that is visible in the frame, and in alpha the brightness
// of everything else.
#include "color.glsl"
#include "post_sampling.glsl"

uniform highp sampler2D emission;
uniform vec4 gain;

out vec4 fragment_color;

// Returns how much of `emitted` shows in `drawn`, the frame's color. Where a hull covers a flame, the frame lacks
// some of the flame's light, or has much light of another color. A bright backdrop outshines a glow in the same way.
float get_visibility(vec3 emitted, vec3 drawn) {
    vec3 surplus = min(drawn, 1.0) - min(emitted, 1.0);
    float deficit = get_max_channel(-surplus) / clamp(get_max_channel(emitted), 0.3, 1.0);
    return (1.0 - smoothstep(0.08, 0.25, deficit)) * (1.0 - smoothstep(0.2, 0.5, get_max_channel(surplus)));
}

// Returns the part of `emitted` that blooms. Dim light, such as a cooled fireball's, is below the soft threshold.
// Light that is nearly white counts less, so that the glow has the color of an effect and not of its core.
vec3 apply_threshold(vec3 emitted) {
    float peak = max(get_max_channel(emitted), 1e-4);
    vec3 hue = emitted / peak;
    return hue * mix(hue, vec3(1.0), 0.45) * min(peak, 1.5) * smoothstep(0.15, 0.7, peak);
}

void main() {
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        vec2 position = gl_FragCoord.xy * BLOOM_SCALE + (vec2(index & 1, index >> 1) - 0.5) * EMISSION_SCALE;
        vec3 emitted = sample_buffer(emission, EMISSION_SCALE, position).rgb;
        vec3 drawn = sample_scene(position).rgb;
        float backdrop = get_max_channel(clamp(drawn - emitted, 0.0, 1.0));
        sum += vec4(apply_threshold(emitted) * get_visibility(emitted, drawn), backdrop);
    }
    fragment_color = 0.25 * sum * gain;
}
