// Draws each particle as a screen-aligned quad. Its rotation, size, color and opacity are functions of its age.
//
// With SPARKS, every particle is a tinted, additive disc or streak whose curves have two points. PUFFS and IMAGES
// enable the puffs and all other shapes, so that neither pays for the fragment shader of the other.
#include "vertex_common.glsl"
#include "color.glsl"
#include "gradient.glsl"
#include "particle_common.glsl"
#include "particle_params.glsl"

in float variation;     // a random fraction, plus 1 if `color` replaces the hues of the style

out vec2 pixel_offset;  // from the particle's position

const float SOFT_RADIUS_FACTOR = 1.6;  // a streak fades out beyond the radius, so that it looks as wide as a disc

vec3 get_color(Style style, float normalized_age) {
    vec3 result = color.rgb;
    if (!SPARKS) {
        vec3 stop = sample_gradient(style.stops, style.stop_count, normalized_age) / 255.0;
        result = variation >= 1.0 ? result * get_max_channel(stop) : stop;
    }
    // Squaring the hue deepens any color: yellow becomes orange, orange red, and cyan blue.
    float peak = max(get_max_channel(result), 1e-4);
    float heat = 1.0 - clamp(normalized_age, 0.0, 1.0);
    vec3 hue = result / peak;
    result *= mix(vec3(1.0), hue * hue, style.cooling * (1.0 - heat));
    return mix(result, vec3(peak), 0.8 * style.cooling * heat * heat * heat * heat);
}

void main() {
    Style style = load_style(style_index);
    float age = max_life - life;
    float normalized_age = get_normalized_age();
    vec2 curves = SPARKS ? mix(style.curves[0], style.curves[1], normalized_age) : sample_curves(style);
    vec2 center = get_particle_center();
    if (PIXEL_GRID) center = (floor(center / pixel_size) + 0.5) * pixel_size;
    mat2 world_to_pixel = get_world_to_pixel(center);
    float radius = size * curves.x * get_pixels_per_unit(center);
    if (SPARKS || size > 0.0) radius = max(radius, PIXEL_GRID ? 0.55 : style.min_pixels);

    ParticleParams particle;
    particle.shape = style.shape_index;
    // The face of a hot shard has cooled further than its edges.
    bool is_shard = !SPARKS && particle.shape == SHARD;
    particle.color = get_color(style, normalized_age + (is_shard ? 0.17 * style.emission : 0.0));
    particle.opacity = color.a * curves.y;
    particle.cover = !SPARKS && style.is_alpha_blended > 0.0 ? 1.0 : style.cover;
    particle.color_steps = style.color_steps;
    particle.handedness = sign(determinant(world_to_pixel));
    particle.x_axis = vec2(1.0, 0.0);
    particle.tail_length = 0.0;
    if (!SPARKS) {
        vec3 random_values = fract(fract(variation) * vec3(1.0, 61.0, 1021.0));
        float spin = mix(style.angular_velocity.x, style.angular_velocity.y, random_values.y) * age;
        float angle = -radians(mod(mix(style.rotation.x, style.rotation.y, random_values.x) + spin, 360.0));
        particle.x_axis = normalize(world_to_pixel * vec2(cos(angle), sin(angle)));
        vec2 light_direction = vec2(cos(2.2 - angle), sin(2.2 - angle));
        particle.shape_values = particle.shape == TEXTURE ? style.texture_rect : vec4(light_direction, random_values.xz);
        // The rim of a burning puff has cooled further than its center, and that of a shard less.
        float edge_age = normalized_age + style.emission * (particle.shape == PUFF ? 0.22 : -0.25);
        particle.edge_color = get_color(style, edge_age);
        particle.normalized_age = normalized_age;
        particle.is_alpha_blended = style.is_alpha_blended;
        particle.emission = style.emission;
        particle.is_pixelated = style.pixelated;
        particle.tumble_angle = radians(mod(360.0 * random_values.z + 0.7 * spin, 360.0));
    }
    if (particle.shape == DISC) {
        // An edge that is one pixel wide adds 1/12 to the squared radius. Uncorrected, small discs are too bright.
        particle.radius = sqrt(max(radius * radius - 1.0 / 12.0, 0.0));
    } else {
        // A particle that is smaller than a pixel would flicker as it moves, so it is drawn larger and dimmer.
        if (particle.shape == STREAK) radius *= SOFT_RADIUS_FACTOR;
        particle.radius = max(radius, PIXEL_GRID ? 0.0 : 1.2);
        particle.opacity *= radius / max(particle.radius, 1e-6);
    }
    vec2 pixel_velocity = world_to_pixel * velocity;
    // A tail does not extend beyond the emitter, except inside a flame.
    float glow = SPARKS ? 0.0 : get_glow(particle, particle.color);
    bool is_flame = PUFFS && particle.shape == PUFF && style.emission > 0.0;
    if ((particle.shape == STREAK || is_flame) && dot(pixel_velocity, pixel_velocity) > 1e-6) {
        particle.x_axis = normalize(pixel_velocity);
        particle.tail_length = length(pixel_velocity) * (SPARKS ? style.stretch : min(style.stretch, age)) * (is_flame ? glow : 1.0);
        if (is_flame) particle.shape_values.xy = vec2(-0.6, 0.8) * mat2(particle.x_axis, rotate_left(particle.x_axis));
    }
    write_params(particle);

    vec2 half_size = vec2(particle.radius);
    if (IMAGES && particle.shape == TEXTURE) half_size *= style.texture_rect.zw / max(style.texture_rect.z, style.texture_rect.w);
    bool has_soft_edge = particle.shape >= STREAK && particle.shape <= PUFF;
    vec2 corner = get_quad_corner() * (half_size + (has_soft_edge && !PIXEL_GRID ? 0.0 : EDGE_PADDING));
    if (corner.x < 0.0) corner.x -= particle.tail_length;
    pixel_offset = particle.x_axis * corner.x + rotate_left(particle.x_axis) * corner.y;

    bool is_blended = !SPARKS && (PUFFS || style.is_alpha_blended > 0.0);
    bool is_in_pass = is_blended ? is_blended_pass(ALPHA_PASS, particle.cover) : is_emissive_pass(particle.cover);
    is_in_pass = is_in_pass || (is_flame && glow > 0.0);
    if (!SPARKS) is_in_pass = is_in_pass && (particle.shape == PUFF ? PUFFS : IMAGES);
    if (EMISSION) is_in_pass = style.is_alpha_blended == 0.0 || max(glow, get_glow(particle, particle.edge_color)) > 0.0;
    bool is_visible = life > 0.0 && particle.opacity > 0.0 && radius > 0.0 && is_in_pass;
    write_vertex(PIXEL_GRID ? center + pixel_offset * pixel_size : center, is_visible);
    if (!PIXEL_GRID && is_visible) gl_Position.xy += 2.0 * pixel_offset / viewport_size * gl_Position.w;
    if (!PIXEL_GRID && has_ground()) world_position += inverse(world_to_pixel) * pixel_offset;
}
