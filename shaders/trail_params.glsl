// What trail.vert computes for trail.frag. A pair holds the values at the segment's old end and at its new end.
//
// Segment space is in world units, with its origin at the apex of the arc and its x axis along the chord:
//
//      crossfade  _..--~~--.._  crossfade     y
//         ...:::o'     apex    'o:::...       |__ x
//            old end         new end
struct TrailParams {
    float arc_length;
    float curvature;
    float pixels_per_unit;
    float turbulence;
    vec2 normalized_ages;    // a pair
    vec2 radii;              // a pair: the thruster's radius
    vec4 old_color;          // alpha is the density
    vec4 new_color;
    vec2 width_range;        // the half width at age 0 and at the end of life, in radii
    float softness;
    float core;
    float fade_exponent;
    float fade_in;
    float cover;
    float color_steps;
    vec2 noise_origin;       // the noise coordinates of the apex
    vec2 noise_axis;         // the change in them per unit of x
    vec2 apex;               // relative to the view origin
    vec2 x_axis;
    vec2 crossfade_lengths;  // a pair: half the length of the crossfade
    vec2 inverse_caps;       // a pair: 1 divided by the length of the round cap, or 0 at a joint
};
#pragma flat_varyings(TrailParams)

const float MAX_BILLOW_HEIGHT = 0.36;  // how far turbulence can move the outline outward, in half widths
