// Samples the tiling texture of billows that render/noise_texture.py generates.

uniform mediump sampler2D noise_texture;

// Rotates noise coordinates and scales them by 2.2 for the next octave. Its integer entries preserve the period.
const mat2 OCTAVE_TRANSFORM = mat2(2.0, 1.0, -1.0, 2.0);

// The direction toward the light that shades smoke, and the same in the coordinates of the next two octaves.
const vec2 LIGHT_DIRECTION = vec2(-0.6, 0.8);
const vec2 SECOND_OCTAVE_LIGHT_DIRECTION = vec2(-0.894, 0.447);
const vec2 THIRD_OCTAVE_LIGHT_DIRECTION = vec2(-1.0, 0.0);

struct Billow {
    vec2 offset;    // from the center of the nearest billow, in cells
    float crease;   // the squared length of `offset`: about 0.25 on average, and greatest between billows
    float density;  // fractal noise from -1 to 1 that follows the billows
};

// Returns the billow at `position`, which is in cells. There is one billow per cell.
Billow sample_billows(vec2 position) {
    vec4 texel = textureLod(noise_texture, position * (1.0 / CELLS_PER_TILE), 0.0);
    return Billow(2.0 * texel.rg - 1.0, texel.b, 2.0 * texel.a - 1.0);
}
