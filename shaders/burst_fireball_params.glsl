// What burst_fireball.vert computes for burst_fireball.frag. Lobe space is in radii of the lobe.
struct LobeParams {
    vec2 noise_offset;  // noise coordinates that differ between lobes
    vec2 outward;       // from the center of the burst; its length is the lobe's eccentricity
    float age;          // as a fraction of the lobe's lifetime
    float cooling;      // the gradient position at the lobe's core
    float noise_frequency;
    float pixels_per_radius;
    float turbulence;
    float smoke;
    float opacity;

    float cover;
    float color_steps;
    vec3[MAX_STOPS] gradient;  // evenly spaced, from the hottest color to the coldest

    // Used only with PIXEL_GRID
    vec2 center;  // relative to the view origin
    float inverse_radius;
};
#pragma flat_varyings(LobeParams)
