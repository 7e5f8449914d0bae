// Shades the flash, the shock ring and the fireball's halo, which are pure light.
#include "fragment_common.glsl"
#include "gradient.glsl"
#include "billows.glsl"
#include "burst_params.glsl"

const float RING_THICKNESS = 0.24;  // in ring radii

in vec2 burst_position;

vec2 multiply_complex(vec2 first, vec2 second) {
    return first * second.x + vec2(-first.y, first.x) * second.y;
}

// Returns the intensity of the flash, which is a glow with rays. `noise` depends only on the direction `outward`.
float get_flash_intensity(BurstParams burst, vec2 outward, float radial, float noise) {
    // An elongated flash is an ellipse with one focus at the center, and its far end along `direction`.
    float alignment = dot(outward, burst.direction);
    float fraction = radial / burst.flash_radius;
    float glow_fraction = fraction * (1.0 + (burst.flash_elongation * burst.flash_elongation - 1.0) * (1.0 - alignment));
    float glow = max(1.0 - glow_fraction / (1.0 - 0.6 * burst.ray_fraction * burst.ray_fraction), 0.0);

    fraction = min(fraction * mix(burst.flash_elongation, 1.0, max(alignment * alignment * alignment, 0.0)), 1.0);
    float spread_mask = clamp((alignment - burst.min_ray_cosine + 0.25) / 0.35, 0.0, 1.0);
    float ray_length = min(0.5 + 0.6 * noise, 1.0) * spread_mask;
    float ray = 5.0 * burst.ray_fraction * max(ray_length - fraction, 0.0) * ray_length * (1.0 - fraction);
    return burst.flash_strength * (3.2 * glow * glow * glow + ray);
}

// Returns the intensity of the shock ring: a sharp front with a fading wake inside it. The sum of three harmonics
// of the direction `outward` breaks it into tapered arcs.
float get_ring_intensity(BurstParams burst, vec2 outward, float radial, float noise) {
    vec2 second = multiply_complex(outward, outward);
    vec2 third = multiply_complex(second, outward);
    vec2 fifth = multiply_complex(third, second);
    float harmonics = dot(vec4(third, fifth), burst.arc_phases) + 0.3 * multiply_complex(fifth, third).x;
    float arc = smoothstep(0.0, 1.3, harmonics + 0.25 * noise + burst.arc_coverage);

    float depth = burst.ring_radius - radial;
    float wake = clamp(1.0 - depth / (RING_THICKNESS * burst.ring_radius * (0.25 + 0.75 * arc)), 0.0, 1.0);
    float squared_wake = wake * wake;
    float crest = squared_wake * squared_wake * squared_wake * squared_wake;
    float front = smoothstep(-0.006 * burst.ring_radius - 1.0 / burst.pixels_per_radius, 0.0, depth);
    return 1.7 * burst.ring_strength * arc * front * (0.3 * squared_wake * (1.0 + 0.8 * noise) + 0.8 * crest);
}

void main() {
    BurstParams burst = read_params();
    vec2 position = PIXEL_GRID ? (get_cell_center() - burst.center) * burst.inverse_radius : burst_position;
    float radial = length(position);
    vec2 outward = position / max(radial, 1e-6);
    float noise = sample_billows(burst.noise_offset + 4.0 * outward).density;

    // The three lights share one sample of the gradient.
    float blast = get_flash_intensity(burst, outward, radial, noise) + get_ring_intensity(burst, outward, radial, noise);
    float halo = max(1.0 - radial / burst.halo_radius, 0.0);
    halo *= halo * burst.halo_strength;
    float halo_weight = halo / max(blast + halo, 1e-6);
    float gradient_position = mix(0.47 - 0.41 * min(blast, 1.0), 0.3 + 0.5 * burst.fireball_age, halo_weight);
    vec3 light = sample_gradient(burst.gradient, float(MAX_STOPS), gradient_position) * (blast + halo);
    write_blended(make_emissive(light), burst.cover, burst.color_steps);
}
