// A frame is drawn in these blend passes, in this order. render/device.py has the blend function of each.
const int ALPHA_PASS = 1;     // composites smoke over the background
const int MULTIPLY_PASS = 2;  // darkens the background behind each emissive effect
const int OVERLAY_PASS = 4;   // composites bursts, so that overlapping ones hide each other and do not saturate
const int ADDITIVE_PASS = 8;  // adds the emitted light

uniform int blend_pass;

// Returns whether an emissive effect with this `cover` draws anything in the current pass.
bool is_emissive_pass(float cover) {
    return blend_pass == ADDITIVE_PASS || (blend_pass == MULTIPLY_PASS && cover > 0.0);
}

// Returns whether an alpha-blended effect draws anything in the current pass. The fraction `cover` of it is drawn in
// `own_pass`, and the rest is additive.
bool is_blended_pass(int own_pass, float cover) {
    return blend_pass == own_pass ? cover > 0.0 : blend_pass == ADDITIVE_PASS && cover < 1.0;
}
