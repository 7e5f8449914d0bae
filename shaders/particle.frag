// Shades a particle with its texture or its procedural shape. Each function returns a premultiplied color.
#include "fragment_common.glsl"
#include "atlas.glsl"
#include "billows.glsl"
#include "particle_params.glsl"

in vec2 pixel_offset;

// A disc, or a soft spindle that is widest and brightest near its head. A glow is a streak without a tail.
vec4 shade_spark(ParticleParams particle, vec2 position) {
    float axial = position.x + 0.25 * particle.tail_length;
    axial /= particle.radius + (axial > 0.0 ? 0.25 : 0.75) * particle.tail_length;
    float lateral = position.y / particle.radius;
    float falloff = max(1.0 - axial * axial - lateral * lateral, 0.0);
    float coverage = particle.shape == DISC ? get_edge_coverage(particle.radius - length(position)) : falloff * falloff;
    return vec4(particle.color, 1.0) * coverage;
}

// A lit cluster of billows. The noise drifts, and erodes it from the rim inward as it ages. While it glows it is
// stretched, softer and unlit.
vec4 shade_puff(ParticleParams particle, vec2 position) {
    float age = particle.normalized_age;
    float glow = get_glow(particle, particle.color);
    float half_tail = 0.5 * particle.tail_length;
    position = vec2((position.x + half_tail) / (particle.radius + half_tail), position.y / particle.radius);
    vec2 coordinates = particle.shape_values.zw * CELLS_PER_TILE + position * (1.2 - 0.2 * age);
    coordinates.x -= (0.5 + 1.5 * particle.emission) * age;
    Billow coarse = sample_billows(coordinates);
    Billow fine = sample_billows(OCTAVE_TRANSFORM * (coordinates - 0.4 * age * coarse.offset));
    float detail = smoothstep(5.0, 20.0, particle.radius);
    float crease = coarse.crease - 0.25 + detail * (0.5 * (fine.crease - 0.25) + 0.12 * fine.density);
    float body = 1.0 - dot(position, position);
    float erosion = age * age * (0.45 + 0.4 * coarse.density);
    float roughness = mix((0.85 + 0.6 * age) * crease, 0.45 * coarse.density + 0.25 * detail * fine.density, glow);
    float thickness = body - 0.2 - roughness - erosion;
    float density = smoothstep(0.0, 0.5 + 0.6 * age + 0.15 * glow, thickness) * clamp(4.0 * body, 0.0, 1.0);

    vec3 color = mix(particle.edge_color, particle.color, smoothstep(0.1, 0.85, thickness));
    float relief = dot(0.5 * position + 0.4 * coarse.offset, particle.shape_values.xy) - 0.45 * crease;
    relief += 0.4 * (particle.shape_values.w - 0.5);
    return vec4(min(color * (1.0 + 0.65 * relief * (1.0 - glow)), 1.0), 1.0) * density;
}

// A bent, tapered plate with a torn notch. It turns about its x axis, and glows longest along the tear.
vec4 shade_shard(ParticleParams particle, vec2 position) {
    vec4 random_values = fract(particle.shape_values.z * vec4(7.0, 17.0, 29.0, 43.0) + particle.shape_values.w * vec4(37.0, 5.0, 23.0, 11.0));
    float aspect = (0.45 + 0.55 * random_values.x) * (0.35 + 0.65 * abs(cos(particle.tumble_angle)));
    position /= particle.radius * vec2(1.0, aspect);

    // The two long sides, and the two slopes of the notch in its torn end
    vec4 normal_x = vec4(0.25 + 0.4 * random_values.y, 0.2 + 0.3 * random_values.z, -1.0, -1.0);
    vec4 normal_y = vec4(1.0, -1.0, 0.3 + random_values.w, -0.3 - random_values.y);
    float notch_y = random_values.z - 0.5;
    vec4 limits = vec4(0.45 * normal_x.xy + 0.18 + 0.3 * random_values.wx, 0.25 + 0.6 * random_values.y + normal_y.zw * notch_y);
    vec4 depths = (limits - normal_x * position.x - normal_y * position.y) * particle.radius;
    depths *= inversesqrt(normal_x * normal_x + normal_y * normal_y / (aspect * aspect));
    vec2 box_depths = (vec2(0.9 - 0.4 * random_values.z * step(0.0, position.x), 0.8) - abs(position)) * particle.radius * vec2(1.0, aspect);
    // Half of the shards have a notch, and the others a point.
    float tear_depth = min(random_values.x < 0.5 ? max(depths.z, depths.w) : min(depths.z, depths.w) + 0.3 * particle.radius, box_depths.x);
    float depth = min(min(depths.x, depths.y), min(tear_depth, box_depths.y));

    float facet = 2.0 * get_edge_coverage((position.x - 0.1 + (random_values.w - 0.5) * position.y) * particle.radius) - 1.0;
    float lighting = 1.0 + 0.32 * facet * cos(particle.tumble_angle) + 0.3 * sin(particle.tumble_angle);
    // The heat is in a thin line along the tear and part of one side, which is overexposed toward white.
    float hot_depth = min(tear_depth, depths.x + 0.15 * particle.radius * (position.x + 0.6));
    float heat = 1.0 - smoothstep(0.0, 0.22 * particle.radius + 0.7, hot_depth);
    float glow = get_glow(particle, particle.edge_color);
    vec3 color = mix(particle.color * lighting * (1.0 - 0.45 * glow), particle.edge_color, heat);
    color += glow * heat * heat * heat * vec3(0.5, 0.55, 0.4);
    return vec4(min(color, 1.0), 1.0) * get_edge_coverage(depth);
}

vec4 shade_texture(ParticleParams particle, vec2 position) {
    vec4 rect = particle.shape_values;
    vec2 half_size = particle.radius * rect.zw / max(rect.z, rect.w);
    vec2 depth = half_size - abs(position);
    vec4 texel = sample_atlas(rect, 0.5 + 0.5 * position / half_size, particle.is_pixelated > 0.0);
    return texel * vec4(particle.color, 1.0) * (get_edge_coverage(depth.x) * get_edge_coverage(depth.y));
}

void main() {
    ParticleParams particle = read_params();
    vec2 offset = PIXEL_GRID ? floor(pixel_offset + 0.5) : pixel_offset;
    vec2 position = offset * mat2(particle.x_axis, particle.handedness * vec2(-particle.x_axis.y, particle.x_axis.x));
    vec4 color;
    if (PUFFS && (!IMAGES || particle.shape == PUFF)) color = shade_puff(particle, position);
    else if (SPARKS || particle.shape <= GLOW) color = shade_spark(particle, position);
    else if (particle.shape == SHARD) color = shade_shard(particle, position);
    else color = shade_texture(particle, position);
    color *= particle.opacity;

    bool is_alpha_blended = !SPARKS && particle.is_alpha_blended > 0.0;
    float glow = get_glow(particle, color.rgb / max(color.a, 1e-4));
    if (EMISSION) {
        // One alpha-blended pass serves both blend modes, because a color with an alpha of 0 is added.
        vec4 weights = is_alpha_blended ? vec4(glow) : vec4(1.0, 1.0, 1.0, 0.0);
        fragment_color = finalize_color(color, particle.color_steps) * weights;
    } else if (PUFFS || is_alpha_blended) {
        // Part of a flame is added, so that it shines through the smoke, and dense fire is brighter.
        float flame_fraction = PUFFS ? 0.3 * min(glow, get_glow(particle, particle.color)) : 0.0;
        float cover = particle.cover * (1.0 - flame_fraction);
        write_blended(is_alpha_blended ? color : make_emissive(color.rgb), cover, particle.color_steps);
    } else {
        write_emissive(make_emissive(color.rgb), particle.cover, particle.color_steps);
    }
}
