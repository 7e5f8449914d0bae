// What burst.vert computes for burst.frag. Burst space has its origin at the center, and is in burst radii.
struct BurstParams {
    float normalized_age;
    float seed;
    vec2 noise_offset;  // noise coordinates that differ between bursts
    vec2 direction;     // a unit vector, or zero for all directions
    float min_ray_cosine;  // of the angle between a ray and `direction`
    float pixels_per_radius;

    float flash_strength;
    float flash_radius;
    float ray_fraction;
    float ring_strength;
    float ring_radius;

    float fireball_strength;
    float fireball_radius;
    float turbulence;
    float smoke;
    float noise_frequency;  // 1 for a small burst, and greater for a large one

    float cover;
    float color_steps;
    vec3[MAX_STOPS] gradient;  // evenly spaced, from the hottest color to the coldest

    // Used only with PIXEL_GRID
    vec2 center;  // relative to the view origin
    float inverse_radius;
};
#pragma flat_varyings(BurstParams)

const float FIREBALL_EXTENT = 1.25; // the greatest distance that a lobe reaches, in fireball radii
const float HALO_EXTENT = 1.35;     // in fireball radii
const float RING_THICKNESS = 0.24;  // in ring radii
