// Shades one lobe of a fireball: a ball of billows that cools from its rim, turns to soot, and erodes.
#include "fragment_common.glsl"
#include "gradient.glsl"
#include "billows.glsl"
#include "burst_fireball_params.glsl"

in vec2 lobe_position;

struct Noise {
    float crease;   // about 0 on average, and greatest between billows
    float patches;  // from -1 to 1, and nearly constant within a billow
    float relief;   // positive on the lit side of a billow
    float outward;  // positive on the side of a billow that faces away from the burst's center
};

// The billows expand and roll outward, and are compressed toward the rim as on a sphere. Each octave rolls over the
// one before, and fades out where it would be only a few pixels wide.
Noise sample_noise(LobeParams lobe, vec2 position) {
    float age = lobe.age;
    vec2 coordinates = position * lobe.noise_frequency * (1.5 - 0.4 * age) * (1.0 + 0.25 * dot(position, position));
    coordinates += lobe.noise_offset - 0.7 * age * lobe.outward;
    Billow coarse = sample_billows(coordinates);
    coordinates = OCTAVE_TRANSFORM * (coordinates - 0.3 * age * coarse.offset + (0.08 + 0.1 * age) * coarse.density);
    Billow medium = sample_billows(coordinates);
    Billow fine = sample_billows(OCTAVE_TRANSFORM * (coordinates - 0.3 * age * medium.offset));

    vec3 weights = lobe.turbulence * smoothstep(vec3(-1.0, 5.0, 25.0), vec3(0.0, 20.0, 70.0), vec3(lobe.pixels_per_radius));
    vec3 reliefs = vec3(
        dot(coarse.offset, LIGHT_DIRECTION),
        dot(medium.offset, SECOND_OCTAVE_LIGHT_DIRECTION),
        dot(fine.offset, THIRD_OCTAVE_LIGHT_DIRECTION)
    );
    return Noise(
        dot(vec3(coarse.crease, medium.crease, fine.crease) - 0.25, weights * vec3(1.0, 0.5, 0.3)),
        dot(vec3(coarse.density, medium.density, fine.density), weights * vec3(1.0, 0.35, 0.15)),
        dot(reliefs, weights * vec3(0.6, 0.4, 0.25)),
        dot(coarse.offset, lobe.outward) * weights.x
    );
}

// Erosion eats inward from the rim, and along the creases and the patches.
float get_density(LobeParams lobe, float radial, Noise noise) {
    float erosion = smoothstep(0.35, 1.0, lobe.age);
    float thickness = 0.87 - radial - 0.45 * noise.crease;
    thickness = min(thickness, 0.3 + 0.2 * thickness) - 0.3 * erosion * (1.0 + noise.patches + noise.crease);
    float density = smoothstep(0.0, 0.07 + 0.3 * erosion + 1.5 / lobe.pixels_per_radius, thickness);
    float fade = min(3.8 * (1.0 - lobe.age), 1.0);
    density *= clamp(12.0 * (1.0 - radial), 0.0, 1.0) * fade * fade;
    return lobe.color_steps > 0.0 ? step(0.4, density) : density;  // soft edges would mix the posterized colors
}

// Returns the factor with which overlapping lobes are together about as translucent as one layer.
float get_overlap_factor(LobeParams lobe, vec2 position) {
    float share = mix(0.2, 0.9, smoothstep(0.4, 1.5, length(lobe.outward + 0.7 * position)));
    float layer_opacity = clamp(lobe.opacity * lobe.cover * opacity, 1e-3, 1.0);
    if (blend_pass == ADDITIVE_PASS) return share;
    return layer_opacity < 1.0 ? (1.0 - pow(1.0 - layer_opacity, share)) / layer_opacity : 1.0;
}

void main() {
    LobeParams lobe = read_params();
    vec2 position = PIXEL_GRID ? (get_cell_center() - lobe.center) * lobe.inverse_radius : lobe_position;
    Noise noise = sample_noise(lobe, position);
    float age = lobe.age;

    // The rim cools first, most of all on its outer side. Soot then covers the billows, and leaves glowing cracks.
    float rim = dot(position, position * (0.65 + 0.35 * length(lobe.outward)) + 0.45 * lobe.outward) + 0.5 * noise.outward;
    float soot = smoothstep(0.1, 0.5, age);
    float cooling = lobe.cooling + (0.28 + 0.5 * age) * rim + mix(0.6, -0.85, soot) * noise.crease;
    cooling += (0.12 + soot * (0.6 - 0.3 * age)) * noise.patches;
    float lighting = 0.35 * dot(position, LIGHT_DIRECTION) + noise.relief;
    vec3 color = sample_gradient(lobe.gradient, float(MAX_STOPS), cooling - 0.06 * lighting);
    color = min(color * (1.0 + 0.8 * lighting * smoothstep(0.5, 1.0, cooling)), 1.0);

    float density = get_density(lobe, length(position), noise) * lobe.opacity * get_overlap_factor(lobe, position);
    write_blended(vec4(color, max(get_max_channel(color), lobe.smoke)) * density, lobe.cover, lobe.color_steps);
}
