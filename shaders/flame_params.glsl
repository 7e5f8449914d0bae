// What flame.vert computes for flame.frag. Each vec4 has a value per cone: glow, main, core and secondary.
//
// Flame space is in flame lengths (x) and half widths (y). Each cone has its own axial and lateral coordinates:
//
//     lateral = 1  |`--..
//                  |     `--..
//             base o----------> axial = 1
//                  |    _..--'
//     lateral = -1 |.--'
struct FlameParams {
    vec4 inverse_lengths;  // from flame space to each cone's coordinates
    vec4 inverse_widths;
    vec4 base_scales;      // pixels per unit of `axial`
    vec4 left_scales;      // pixels per unit of `1 - axial - lateral`
    vec4 right_scales;     // pixels per unit of `1 - axial + lateral`
    vec4 alphas;
    vec3 outer_color;
    float cover;
    vec3 core_color;
    float color_steps;

    // Used only with SHAPED
    vec4 base_depths;      // of the rounded or tapered base, in units of `axial`
    float bulge;
    float softness;
    float turbulence;
    float outline;         // one of the constants below
    vec2 noise_scale;      // noise cells per unit of flame space
    float turbulence_phase;
    float diamond_count;
    float diamond_strength;
    float opacity;

    // Used only with PIXEL_GRID
    vec2 base_position;
    vec4 world_to_flame;   // the elements of a mat2
};
#pragma flat_varyings(FlameParams)

const float PLAIN_OUTLINE = 0.0;
const float ROUNDED_OUTLINE = 1.0;
const float TAPERED_OUTLINE = 2.0;
