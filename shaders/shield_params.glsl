// What shield.vert computes for shield.frag. Burst space has its origin at the center, and is in burst radii.
struct ShieldParams {
    vec4 impact_x;  // for each hit, newest first: its point on the shield, or zero for a hit from all directions
    vec4 impact_y;
    vec4 normalized_ages;
    vec2 rotation;  // of the sprite, as a unit vector
    float pixels_per_radius;
    float ripple_strength;
    float cell_count;
    float cover;
    float color_steps;
    vec3[MAX_STOPS] gradient;  // evenly spaced, from the hottest color to the coldest

    // Used only with PIXEL_GRID
    vec2 center;  // relative to the view origin
    float inverse_radius;
};
#pragma flat_varyings(ShieldParams)

const float SHIELD_EXTENT = 1.4;  // the distance at which its glow ends, in burst radii
