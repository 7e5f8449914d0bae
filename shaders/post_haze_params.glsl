// What post_haze.vert computes for post_haze.frag.
struct HazeParams {
    vec2 axial_amplitude;    // the greatest displacement along the flame, in texels
    vec2 lateral_amplitude;  // the same across the flame
    vec2 noise_scale;        // noise cells per unit of `haze_position`
    float noise_scroll;      // in noise cells
};
#pragma flat_varyings(HazeParams)
