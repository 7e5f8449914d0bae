// Shades a trail segment: finds the fragment's coordinates on the arc, and from them its age, density and color.
#include "fragment_common.glsl"
#include "billows.glsl"
#include "trail_params.glsl"

in vec2 segment_position;

const float MIN_CORE_HALF_WIDTH = 4.0;  // of the ribbon, in pixels

// Converts from segment space to the distance along the arc from its apex (x) and the distance to its right (y).
vec2 to_arc_coordinates(vec2 position, float curvature) {
    vec2 radial = vec2(position.x * curvature, 1.0 - position.y * curvature);  // from the circle's center, in radii
    float radial_length = length(radial);
    float lateral = (curvature * dot(position, position) - 2.0 * position.y) / (1.0 + radial_length);
    // The angle is twice the arctangent of its half-angle tangent, by a Pade approximant that has no singularity at
    // zero curvature.
    float tangent_length = position.x / max(radial_length + radial.y, 1e-3);
    float squared_tangent = tangent_length * tangent_length * curvature * curvature;
    return vec2(tangent_length * (30.0 + 8.0 * squared_tangent) / (15.0 + 9.0 * squared_tangent), lateral);
}

// Samples billows that are fixed in the smoke, and grow with age. Returns three values in about [-1, 1]: the depth
// of the crease between billows, the lighting, and how early the smoke dissipates.
vec3 sample_smoke_detail(TrailParams trail, vec2 position, float age) {
    vec2 y_axis = vec2(-trail.noise_axis.y, trail.noise_axis.x);
    vec2 coordinates = trail.noise_origin + position.x * trail.noise_axis + position.y * y_axis;
    // The fine octave churns with age, and frays the coarse one.
    Billow fine = sample_billows(OCTAVE_TRANSFORM * coordinates + 0.7 * age);
    vec2 warp = vec2(fine.density, 2.0 * fine.crease - 0.5) - 0.6 * fine.offset;
    Billow coarse = sample_billows(coordinates + (0.08 + 0.25 * age) * warp);
    float coarse_weight = min(2.4 * age, 0.66);
    float crease = 4.2 * mix(fine.crease, coarse.crease, coarse_weight) - 1.1 + 0.35 * fine.density;
    float fine_lighting = dot(fine.offset, SECOND_OCTAVE_LIGHT_DIRECTION);
    float lighting = 2.8 * mix(fine_lighting, dot(coarse.offset, LIGHT_DIRECTION), coarse_weight);
    return vec3(crease, lighting + 0.25 * fine.density, 0.85 * coarse.density + 0.4 * fine.density);
}

float get_optical_depth(float occlusion) {
    return -log(1.0 - min(occlusion, 0.99));
}

// Overlapping segments whose crossfade weights sum to 1 must give the same image as one segment. Light adds, so it
// is multiplied by `weight`. Occlusion multiplies, so its optical depth is.
//
// `color` may exceed 1. Outside a sharp corner the weights sum to less than 1, so the optical depth is limited by the
// light, or it would leave a dark spot there.
void write_emissive_segment(TrailParams trail, vec4 color, float weight) {
    color = (trail.color_steps > 0.0 ? posterize_color(min(color, 1.0), trail.color_steps) : color) * get_clipped_opacity();
    float occlusion = min(color.a, 1.0) * trail.cover;
    float optical_depth = min(get_optical_depth(occlusion), 1.6 * color.a);
    vec4 light = make_emissive(color.rgb);
    fragment_color = blend_pass == MULTIPLY_PASS
        ? vec4(vec3(1.0 - exp(-optical_depth * weight)), max(occlusion - light.a, 0.0) * weight)
        : vec4(light.rgb * weight, min(light.a * weight, 1.0));
}

// Smoke is alpha blended, so that it keeps its color however many layers overlap. A segment transmits
// (1 - alpha * crossfades.x) / (1 - alpha * crossfades.y), so the product over a chain of segments is 1 - alpha.
void write_smoke_segment(TrailParams trail, vec4 color, vec2 crossfades, float weight) {
    color = finalize_color(color, trail.color_steps);
    float alpha_weight = trail.cover * weight / (1.0 - min(color.a * trail.cover, 0.99) * crossfades.y);
    fragment_color = blend_pass == ALPHA_PASS
        ? color * alpha_weight
        : make_emissive(color.rgb * weight * (1.0 - trail.cover));
}

void main() {
    TrailParams trail = read_params();
    if (!STYLIZED) {  // constants let the compiler remove the code that uses these
        trail.color_steps = 0.0;
        trail.core = 0.0;
    }
    vec2 position = segment_position;
    if (PIXEL_GRID) position = (get_cell_center() - trail.apex) * mat2(trail.x_axis, -trail.x_axis.y, trail.x_axis.x);
    vec2 arc_position = to_arc_coordinates(position, trail.curvature);

    vec2 end_distances = arc_position.x + vec2(0.5, -0.5) * trail.arc_length;
    vec2 cap_distances = max(vec2(-1.0, 1.0) * end_distances, 0.0) * trail.inverse_caps;
    vec2 crossfades = smoothstep(-trail.crossfade_lengths, trail.crossfade_lengths, end_distances);
    crossfades = mix(crossfades, vec2(1.0, 0.0), greaterThan(trail.inverse_caps, vec2(0.0)));
    if (trail.color_steps > 0.0) crossfades = floor(crossfades * trail.color_steps + 0.5) / trail.color_steps;
    float weight = max(crossfades.x - crossfades.y, 0.0);

    float arc_fraction = arc_position.x / trail.arc_length + 0.5;  // 0 at the old end and 1 at the new
    float age = clamp(mix(trail.normalized_ages.x, trail.normalized_ages.y, clamp(arc_fraction, -1.0, 2.0)), 0.0, 1.0);
    arc_fraction = clamp(arc_fraction, 0.0, 1.0);
    vec4 tint = mix(trail.old_color, trail.new_color, arc_fraction);
    float radius = mix(trail.radii.x, trail.radii.y, arc_fraction);
    float half_width = radius * mix(trail.width_range.x, trail.width_range.y, age);
    float density = tint.a * pow(1.0 - age, trail.fade_exponent) * smoothstep(-1e-4, trail.fade_in, age);

    // A ribbon that is thinner than a pixel is drawn one pixel wide, at a lower density.
    float drawn_half_width = max(half_width, 1.0 / trail.pixels_per_unit);
    density *= half_width / drawn_half_width;
    float radial = length(vec3(arc_position.y / drawn_half_width, cap_distances));  // 1 at the outline

    if (TURBULENT && trail.turbulence > 0.0) {
        vec3 billow = clamp(sample_smoke_detail(trail, position, age), -1.0, 1.0) * trail.turbulence;
        vec2 lateral_offset = arc_position.y * vec2(trail.x_axis.y, -trail.x_axis.x);
        float side_lighting = dot(lateral_offset, LIGHT_DIRECTION) / drawn_half_width;
        float displacement = max(0.33 * billow.x + 0.2 * billow.z, -MAX_BILLOW_HEIGHT * trail.turbulence);
        radial += displacement * min(2.0 * radial, 1.0) * min(0.6 + 3.0 * age, 1.0);
        float erosion = age * ((0.4 + age * age * age) * trail.turbulence + 0.55 * billow.x + 1.3 * billow.z);
        density *= 1.0 - smoothstep(0.0, 1.3, erosion);
        tint.rgb *= 1.0 + 0.17 * billow.y - 0.06 * billow.x + 0.2 * trail.turbulence * side_lighting;
    }

    density *= smoothstep(0.0, max(trail.softness, 1.0 / (drawn_half_width * trail.pixels_per_unit)), 1.0 - radial);

    // The core overexposes the same color, so that orange reaches white through yellow and not through pink.
    // A core that is too thin to sample without flicker is drawn wider and dimmer.
    float core_scale = min(drawn_half_width * trail.pixels_per_unit / MIN_CORE_HALF_WIDTH, 1.0);
    core_scale *= core_scale;
    float core_profile = max(1.0 - 2.0 * radial * radial * core_scale * core_scale, 0.0);
    float core = trail.core * (1.0 - age) * mix(0.4, 1.0, core_scale) * core_profile * core_profile * core_profile * core_profile;
    vec3 rgb = tint.rgb * (1.0 + 1.8 * core) + 0.9 * core * core;
    vec4 color = vec4(rgb, max(get_max_channel(rgb), 1.0)) * density;
    if (EMISSIVE) write_emissive_segment(trail, color, weight);
    else write_smoke_segment(trail, color, crossfades, weight);
}
