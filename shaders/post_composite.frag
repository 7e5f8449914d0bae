// Resamples the frame through the displacement buffer, lights it, and adds the bloom. A pixel that none of them
// changes is discarded, so it keeps its exact value and its multisampling.
//
// Colors are premultiplied. No color depends on alpha, so a transparent target over black equals a black target.
#include "color.glsl"
#include "post_sampling.glsl"

uniform highp sampler2D bloom;         // alpha is the ambient brightness
uniform highp sampler2D light;
uniform highp sampler2D displacement;  // in its own texels: heat haze in xy, and shock waves in zw
uniform highp sampler2D emission;

#define BLOOM_STRENGTH arguments[2].x
#define LIGHTING_STRENGTH arguments[2].y
#define REFRACTION_STRENGTH arguments[2].z
#define DARKNESS arguments[2].w  // 1 minus the ambient light
#define WORLD_TO_CLIP mat3(arguments[3].xyz, arguments[4].xyz, arguments[5].xyz)
#define PIXEL_SIZE arguments[3].w
#define DITHER_AMPLITUDE arguments[4].w
#define RIM_WIDTH arguments[5].w  // in pixels

out vec4 fragment_color;

const float MIN_CHANGE = 0.5 / 255.0;
const float BLOOM_FLOOR = 0.004;  // is subtracted, so that the tail of the blur ends

// Returns the center of the cell of the world-aligned grid that contains `position`. Both are in pixels.
vec2 snap_to_cell(vec2 position) {
    vec2 size = BUFFER_REGION.zw - BUFFER_REGION.xy;
    vec3 world = inverse(WORLD_TO_CLIP) * vec3(2.0 * position / size - 1.0, 1.0);
    vec3 clip = WORLD_TO_CLIP * vec3((floor(world.xy / (world.z * PIXEL_SIZE)) + 0.5) * PIXEL_SIZE, 1.0);
    return (0.5 * clip.xy / clip.z + 0.5) * size;
}

// Returns how freely heat haze (xy) and shock waves (zw) may move a pixel with this emission, from 0 to 1. Neither moves
// a sprite in front of it, and haze does not move an effect.
vec4 get_mobility(vec4 emitted) {
    float haze = clamp(1.0 - 16.0 * emitted.a, 0.0, 1.0) * (1.0 - smoothstep(0.02, 0.12, get_max_channel(emitted.rgb)));
    return vec4(haze, haze, vec2(clamp(3.0 - emitted.a, 0.0, 1.0)));
}

// Returns interleaved gradient noise, from -1 to 1. It is symmetric, so turning or mirroring the camera does not change it.
float get_dither(vec2 position) {
    vec2 cell = floor(abs(position - 0.5 * (BUFFER_REGION.zw - BUFFER_REGION.xy)) + 0.25);
    cell = vec2(max(cell.x, cell.y), min(cell.x, cell.y));
    return 2.0 * fract(52.9829189 * fract(dot(cell, vec2(0.06711056, 0.00583715)))) - 1.0;
}

// Returns how much a surface faces the light, from 0 to 1. A sprite has no normals, so brightness is taken as height:
// an edge faces the light if the frame is darker in the light's direction, which is the gradient of `intensity`.
float get_rim_factor(vec2 position, float brightness, float intensity) {
    vec2 gradient = vec2(dFdx(intensity), dFdy(intensity)) * RIM_WIDTH;
    vec2 toward_light = gradient * inversesqrt(dot(gradient, gradient) + 1e-4 * intensity * intensity + 1e-12);
    // With one sample, each thin dark line would have a bright copy beside it.
    vec3 near_color = sample_scene(position + toward_light * RIM_WIDTH).rgb;
    vec3 far_color = sample_scene(position + toward_light * (1.7 * RIM_WIDTH)).rgb;
    float neighbor_brightness = get_max_channel(max(near_color, far_color));
    return smoothstep(0.05, 0.8, (brightness - neighbor_brightness) / max(brightness, 0.25));
}

// Returns `surface` in the ambient light. The part of it that is `emitted` stays bright, and `incident` light restores
// the rest toward its full brightness.
vec3 apply_ambient_light(vec3 surface, vec3 emitted, vec3 incident) {
    vec3 exposure = mix(incident, vec3(get_max_channel(incident)), 0.35);
    vec3 reflected = surface - min(2.0 * emitted, surface);  // the emission's low resolution dims thin effects
    return surface - reflected * DARKNESS / (1.0 + 3.0 * exposure);
}

// Returns `surface` under `incident` light. Black reflects none. All channels of the reflected light are limited by
// one factor, so that it keeps its hue, and a bright hull does not turn white. A surface that is bright, and in bright
// surroundings, is taken to be in daylight, which is much stronger than any flame.
vec3 apply_light(vec3 surface, vec3 incident, float ambient, float rim_factor) {
    float brightness = get_max_channel(surface);
    float daylight = smoothstep(0.3, 0.65, min(ambient, brightness));
    vec3 albedo = mix(surface, vec3(get_luma(surface)), 0.4) * smoothstep(0.0, 0.2, brightness);
    vec3 reflected = incident * albedo * mix(0.9 + 4.0 * rim_factor, 0.16, daylight);
    vec3 headroom = 0.8 * max(1.0 - surface, 0.0);
    float overload = get_max_channel(reflected / (headroom + 0.02));
    return surface + min(reflected * inversesqrt(1.0 + overload * overload), headroom);
}

// Returns `surface` behind `glow`. The glow is scaled by the headroom of the brightest channel, so its hue is kept,
// and a saturated flame is not bleached.
vec3 apply_bloom(vec3 surface, vec3 glow) {
    float peak = get_max_channel(glow);
    glow *= max(peak - BLOOM_FLOOR, 0.0) / (peak * (1.0 + peak) + 1e-6);
    float headroom = max(1.0 - get_max_channel(surface), 0.0);
    return surface + glow * headroom * (0.5 + 0.5 * headroom);
}

void main() {
    vec2 pixel = gl_FragCoord.xy - BUFFER_REGION.xy;
    vec2 position = PIXEL_GRID ? snap_to_cell(pixel) : pixel;

    // Both this pixel and the one that would replace it must be free to move.
    vec4 own_emission = sample_buffer(emission, EMISSION_SCALE, position);
    vec4 offsets = sample_buffer(displacement, DISPLACEMENT_SCALE, position) * get_mobility(own_emission);
    offsets *= DISPLACEMENT_SCALE * REFRACTION_STRENGTH;
    vec4 source_emission = sample_buffer(emission, EMISSION_SCALE, position + offsets.xy + offsets.zw);
    vec4 source_mobility = get_mobility(source_emission);
    vec2 offset = offsets.xy * source_mobility.xy + offsets.zw * source_mobility.zw;
    if (PIXEL_GRID) offset = floor(snap_to_cell(position + offset) - position + 0.5);
    vec4 refracted = sample_scene(pixel + offset);
    bool has_shock_wave = offsets.zw * source_mobility.zw != vec2(0.0);
    vec3 emitted = has_shock_wave ? source_emission.rgb : own_emission.rgb;

    vec4 blurred = sample_buffer(bloom, BLOOM_SCALE, position);
    vec3 incident = sample_buffer(light, LIGHT_SCALE, position).rgb * LIGHTING_STRENGTH;
    float intensity = get_max_channel(incident);
    float brightness = get_max_channel(refracted.rgb);
    float rim_factor = PIXEL_GRID ? 0.1 : get_rim_factor(pixel + offset, brightness, intensity);
    // The effects do not light themselves.
    float reflectance = 1.0 - 0.85 * min(get_max_channel(emitted) / (brightness + 1e-3), 1.0);
    vec3 color = apply_ambient_light(refracted.rgb, emitted, incident + 0.5 * LIGHTING_STRENGTH * blurred.rgb);
    incident *= reflectance / (1.0 + 0.2 * intensity);
    color = apply_light(color, incident, blurred.a * (1.0 - DARKNESS), rim_factor);
    color = apply_bloom(color, blurred.rgb * BLOOM_STRENGTH);
    color += clamp(color - refracted.rgb * (1.0 - DARKNESS), 0.0, DITHER_AMPLITUDE) * get_dither(position);

    float added_light = max(get_max_channel(color - refracted.rgb), 0.0);
    if (get_max_channel(abs(color - refracted.rgb)) < MIN_CHANGE && dot(offset, offset) < MIN_CHANGE * MIN_CHANGE) discard;
    fragment_color = vec4(color, min(refracted.a + added_light, max(refracted.a, 1.0)));
}
