// What post_beam_light.vert computes for post_beam_light.frag.
struct BeamLightParams {
    vec3 color;
    float beam_length;  // in light radii
    vec2 end_intensities;  // at the source and at the impact
};
#pragma flat_varyings(BeamLightParams)
