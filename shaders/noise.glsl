// Procedural noise. It repeats after NOISE_PERIOD cells, so its coordinates can wrap and never lose precision.

const float TAU = 6.2831853;

// Returns two pseudorandom values in [-1, 1] for the integer coordinates `cell`.
vec2 hash22(vec2 cell) {
    highp uvec2 wrapped = uvec2(mod(cell, NOISE_PERIOD));
    highp uint bits = (wrapped.x + wrapped.y * 7919u + 1u) * 0x9E3779B1u;
    bits = (bits ^ (bits >> 15u)) * 0x85EBCA77u;
    bits = (bits ^ (bits >> 13u)) * 0xC2B2AE3Du;
    return vec2(uvec2(bits >> 22u, bits >> 12u) & 1023u) / 511.5 - 1.0;
}

// Returns two independent channels of value noise in [-1, 1].
vec2 sample_value_noise(vec2 position) {
    vec2 cell = floor(position);
    vec2 weight = smoothstep(0.0, 1.0, position - cell);
    return mix(
        mix(hash22(cell), hash22(cell + vec2(1.0, 0.0)), weight.x),
        mix(hash22(cell + vec2(0.0, 1.0)), hash22(cell + vec2(1.0, 1.0)), weight.x),
        weight.y
    );
}
