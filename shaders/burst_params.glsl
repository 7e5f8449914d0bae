// What burst.vert computes for burst.frag. Burst space has its origin at the center, and is in burst radii.
struct BurstParams {
    float fireball_age;
    vec2 noise_offset;  // noise coordinates that differ between bursts
    vec2 direction;     // a unit vector, or zero for all directions
    float pixels_per_radius;

    float flash_strength;
    float flash_radius;
    float flash_elongation;
    float ray_fraction;
    float min_ray_cosine;  // of the angle between a ray and `direction`

    float ring_strength;
    float ring_radius;
    float arc_coverage;  // about 0 if half of the ring remains, and 3 if it is whole
    vec4 arc_phases;     // the complex amplitudes of two harmonics

    float halo_strength;
    float halo_radius;

    float cover;
    float color_steps;
    vec3[MAX_STOPS] gradient;  // evenly spaced, from the hottest color to the coldest

    // Used only with PIXEL_GRID
    vec2 center;  // relative to the view origin
    float inverse_radius;
};
#pragma flat_varyings(BurstParams)
