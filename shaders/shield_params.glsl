// What shield.vert computes for shield.frag. Shield space rotates with the sprite, has its origin at the center, and
// is in burst radii.
struct ShieldParams {
    vec4 impact_x;  // for each hit, newest first: its point on the shield, or zero for a hit from all directions
    vec4 impact_y;
    vec4 normalized_ages;
    vec2 semi_axes;  // the shorter one is 1
    float pixels_per_radius;
    float detail_size;  // scales the rim and the contact point: less than 1 for a large shield
    float ripple_strength;
    float cell_count;
    float cover;
    float color_steps;
    vec3[MAX_STOPS] gradient;  // evenly spaced, from the hottest color to the coldest

    // Used only with PIXEL_GRID
    vec2 center;  // relative to the view origin
    vec2 x_axis;  // in burst radii per world unit
};
#pragma flat_varyings(ShieldParams)

const float GLOW_WIDTH = 0.4;  // the distance outside the rim at which the glow ends, before `detail_size`
