// Compares two copies of the frame, between which the game has drawn. The color multiplies the emission by the fraction
// that still shows, and the alpha marks the pixel as covered.
#include "color.glsl"
#include "post_sampling.glsl"

uniform highp sampler2D other_scene;  // the earlier copy

#define COVERS_FRONT_LAYER (arguments[2].x > 0.5)

out vec4 fragment_color;

const float LEVEL = 1.0 / 255.0;
const float TAP_DISTANCE = 6.0;  // in pixels

// Returns three differences between the colors around `position`. Each fragment of a 2 x 2 quad samples in another
// direction, so the derivatives span all four samples.
mat3 get_differences(highp sampler2D frame, vec2 position, vec3 center_color) {
    vec2 direction = 2.0 * mod(floor(gl_FragCoord.xy), 2.0) - 1.0;
    vec3 color = sample_frame(frame, position + TAP_DISTANCE * direction).rgb;
    return mat3(dFdx(color), dFdy(color), 2.0 * (color - center_color));
}

float sum_products(mat3 first, mat3 second) {
    return dot(first[0], second[0]) + dot(first[1], second[1]) + dot(first[2], second[2]);
}

// Returns the transmittance of a translucent overlay, or 0 for anything else. A color cannot tell the two apart, but an
// overlay scales every difference by its transmittance, and an opaque sprite replaces the differences with its own.
float estimate_transmittance(vec2 position, vec3 earlier, vec3 later) {
    mat3 before = get_differences(other_scene, position, earlier);
    mat3 after = get_differences(scene, position, later);
    float before_energy = sum_products(before, before);
    float after_energy = sum_products(after, after);
    float covariance = sum_products(before, after);
    float slope = max(covariance, 0.0) / (before_energy + LEVEL * LEVEL);
    float residual = after_energy - slope * covariance;
    float misfit = residual / (0.01 * after_energy + 6.0 * LEVEL * LEVEL);

    // The overlay's own premultiplied color must be from 0 to its alpha.
    vec3 overlay = later - slope * earlier;
    float excess = max(get_max_channel(-overlay), get_max_channel(overlay) - (1.0 - slope));
    return min(slope, 1.0) * (1.0 - smoothstep(1.0, 2.0, misfit)) * (1.0 - smoothstep(0.05, 0.15, excess));
}

void main() {
    vec2 position = gl_FragCoord.xy * EMISSION_SCALE;
    vec3 earlier = sample_frame(other_scene, position).rgb;
    vec3 later = sample_scene(position).rgb;
    float difference = get_max_channel(abs(later - earlier)) / LEVEL;
    float transmittance = max(1.0 - difference / 8.0, estimate_transmittance(position, earlier, later));
    transmittance *= sqrt(transmittance);  // the composite compresses strong bloom, which would undo the dimming
    float coverage = min(0.5 * difference, 1.0);
    fragment_color = vec4(vec3(transmittance), COVERS_FRONT_LAYER ? FRONT_COVERAGE * coverage : coverage);
}
