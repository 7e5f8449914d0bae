// What particle.vert computes for particle.frag. Lengths are in pixels.
struct ParticleParams {
    vec3 color;
    float opacity;
    vec2 x_axis;       // the unit vector along the particle's local x
    float radius;
    float shape;       // one of the constants below
    float tail_length; // of a streak
    float cover;
    float color_steps;
    float handedness;  // -1 if the view is mirrored

    // Not used with SPARKS
    vec3 edge_color;
    float normalized_age;
    vec4 shape_values; // a texture's rectangle in the atlas; or the light's local direction, and two random values
    float is_alpha_blended;
    float emission;
    float is_pixelated;
    float tumble_angle;
};
#pragma flat_varyings(ParticleParams)

const float DISC = 0.0;
const float STREAK = 1.0;
const float GLOW = 2.0;
const float PUFF = 3.0;
const float SHARD = 4.0;
const float TEXTURE = 5.0;

// Returns how much of an alpha-blended `color` is emitted light. Fire glows, and the smoke that it becomes does not.
float get_glow(ParticleParams particle, vec3 color) {
    return particle.emission * smoothstep(0.4, 0.9, get_max_channel(color));
}
