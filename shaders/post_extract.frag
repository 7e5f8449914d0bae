// Writes the first level of the blur pyramid: the emission that blooms, and in alpha the brightness of everything else.
#include "color.glsl"
#include "post_sampling.glsl"

uniform highp sampler2D emission;

#define GAIN arguments[2].x

out vec4 fragment_color;

// Returns the part of `emitted` that blooms. There is no threshold, which would make a thin line flicker as it crosses
// the texels. Light that is nearly white counts less, so that the glow has the color of an effect and not of its core.
vec3 get_glow(vec3 emitted) {
    float peak = max(get_max_channel(emitted), 1e-4);
    vec3 hue = emitted / peak;
    return 0.85 * hue * mix(hue, vec3(1.0), 0.45) * min(peak, 1.5);
}

void main() {
    vec2 center = gl_FragCoord.xy * BLOOM_SCALE;
    vec3 glow = get_glow(sample_buffer(emission, EMISSION_SCALE, center).rgb);
    vec2 scene_center = clamp_to_scene(center, 0.5 * BLOOM_SCALE);
    vec3 drawn = vec3(0.0);
    for (int index = 0; index < 4; index++) {
        drawn += 0.25 * sample_scene(scene_center + (vec2(index & 1, index >> 1) - 0.5) * EMISSION_SCALE).rgb;
    }
    vec4 emitted = sample_buffer(emission, EMISSION_SCALE, scene_center);
    vec3 backdrop = min(drawn, 1.0) - min(emitted.rgb, 1.0);
    // Light that the frame lacks is behind something that no copy shows, such as the smoke of the front layer.
    // What covers the edge of the view is taken to cover what is beyond it too.
    float hidden = center == scene_center ? smoothstep(0.35, 0.65, get_max_channel(-backdrop)) : min(emitted.a, 1.0);
    fragment_color = vec4(GAIN * glow * (1.0 - hidden), max(get_max_channel(backdrop), 0.0));
}
