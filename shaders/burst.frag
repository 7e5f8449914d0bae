// Shades the flash, the shock ring and the fireball's halo, which are pure light, and with TURBULENT the fireball.
#include "fragment_common.glsl"
#include "gradient.glsl"
#include "billows.glsl"
#include "burst_params.glsl"
#include "burst_fireball.glsl"

in vec2 burst_position;

// Returns the intensity of the flash, which is a glow with rays. `noise` depends only on the direction `outward`.
float get_flash_intensity(BurstParams burst, vec2 outward, float radial, float noise) {
    float fraction = min(radial / burst.flash_radius, 1.0);
    float glow = max(1.0 - fraction / (1.0 - 0.6 * burst.ray_fraction * burst.ray_fraction), 0.0);
    float spread_mask = clamp((dot(outward, burst.direction) - burst.min_ray_cosine + 0.25) / 0.35, 0.0, 1.0);
    float ray_length = min(0.5 + 0.6 * noise, 1.0) * spread_mask;
    float ray = 5.0 * burst.ray_fraction * max(ray_length - fraction, 0.0) * ray_length * (1.0 - fraction);
    return burst.flash_strength * (3.2 * glow * glow * glow + ray);
}

// Returns the intensity of the shock ring: a sharp front with a fading wake inside it.
float get_ring_intensity(BurstParams burst, float radial, float noise) {
    float depth = burst.ring_radius - radial;
    float wake = clamp(1.0 - depth / (RING_THICKNESS * burst.ring_radius), 0.0, 1.0);
    float squared_wake = wake * wake;
    float crest = squared_wake * squared_wake * squared_wake * squared_wake;
    float front = smoothstep(-0.02 * burst.ring_radius - 1.0 / burst.pixels_per_radius, 0.0, depth);
    return 1.3 * burst.ring_strength * front * (0.4 * squared_wake * (1.0 + 0.5 * noise) + 0.68 * crest);
}

float get_halo_intensity(BurstParams burst, float radial) {
    float halo = max(1.0 - radial / (HALO_EXTENT * burst.fireball_radius), 0.0);
    halo *= max(1.0 - 1.6 * burst.normalized_age, 0.0);
    return 3.0 * burst.fireball_strength * halo * halo;
}

void main() {
    BurstParams burst = read_params();
    vec2 position = PIXEL_GRID ? (get_cell_center() - burst.center) * burst.inverse_radius : burst_position;
    float radial = length(position);
    vec2 outward = position / max(radial, 1e-6);
    float noise = sample_billows(burst.noise_offset + 4.0 * outward).density;

    vec4 fireball = vec4(0.0);
    float density = 0.0;
    if (TURBULENT) fireball = shade_fireball(burst, position / burst.fireball_radius, density);

    // The fireball hides its halo, and most of the flash. The three lights share one sample of the gradient.
    float blast = get_flash_intensity(burst, outward, radial, noise) * (1.0 - 0.8 * density);
    blast += get_ring_intensity(burst, radial, noise);
    float halo = get_halo_intensity(burst, radial) * (1.0 - density);
    float halo_weight = halo / max(blast + halo, 1e-6);
    float gradient_position = mix(0.49 - 0.43 * min(blast, 1.0), 0.3 + 0.5 * burst.normalized_age, halo_weight);
    vec3 light = sample_gradient(burst.gradient, float(MAX_STOPS), gradient_position) * (blast + halo);
    write_blended(fireball + make_emissive(light), burst.cover, burst.color_steps);
}
