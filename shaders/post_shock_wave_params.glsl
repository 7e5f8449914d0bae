// What post_shock_wave.vert computes for post_shock_wave.frag.
struct ShockWaveParams {
    vec2 x_amplitude;  // the displacement for an outward direction along the world's x axis, in texels
    vec2 y_amplitude;  // the same along its y axis
    float half_thickness;  // in ring radii
};
#pragma flat_varyings(ShockWaveParams)
