// A burst's vertex attributes, and the parts of its animation that its image, its light and its shock wave share.
#include "gradient.glsl"

in vec2 anchor, offset;  // their sum is the position at `start_time`
in vec2 velocity;
in vec2 rotation;        // from local to world space, as a unit vector
in vec2 local_direction; // a unit vector, or zero for all directions
in float start_time, radius, seed;
in float time_scale;     // multiplies the duration of the fireball
in float detail_scale;   // the radius divided by the style's detail_radius, and at least 1
in vec4 color;           // replaces the style's colors if its alpha is 1
in float style_index;

float ease_out(float progress, float exponent) {
    return 1.0 - pow(1.0 - clamp(progress, 0.0, 0.9999), exponent);
}

// Returns the burst's age as a fraction of `seconds`.
float get_normalized_age(Style style) {
    return (time - start_time) / style.seconds;
}

// Returns the age of the fireball as a fraction of its own duration, which depends on its size.
float get_fireball_age(Style style) {
    return get_normalized_age(style) / time_scale;
}

// Returns the burst's current position, relative to the view origin.
vec2 get_burst_center() {
    return to_view_relative(anchor, offset + velocity * (time - start_time));
}

// Returns whether the burst is large enough to draw.
bool is_burst_visible() {
    return radius * get_pixels_per_unit(get_burst_center()) > 1e-3;
}

// Returns a corner of the regular polygon around the unit circle, in the order of a triangle strip.
vec2 get_polygon_corner(int vertex_index, int side_count) {
    float half_angle = PI / float(side_count);
    float angle = 2.0 * half_angle * float((vertex_index & 1) == 0 ? -vertex_index / 2 : (vertex_index + 1) / 2);
    return vec2(cos(angle), sin(angle)) / cos(half_angle);
}

// Samples a gradient that runs from nearly white, through `tint`, to a dark and desaturated tint.
vec3 sample_tint_gradient(vec3 tint, float position) {
    vec3 cooled = mix(tint, 0.16 * tint + 0.09, smoothstep(0.4, 1.0, position));
    return mix(vec3(1.0), cooled, smoothstep(-0.12, 0.4, position));
}

// Returns the burst's color at `position`, from 0 for the hottest to 1 for the coldest.
vec3 get_burst_color(Style style, float position) {
    return color.a > 0.5
        ? sample_tint_gradient(color.rgb, position)
        : sample_gradient(style.stops, style.stop_count, position) / 255.0;
}

// Returns the burst's colors at evenly spaced positions, for a fragment shader.
vec3[MAX_STOPS] get_burst_gradient(Style style) {
    vec3[MAX_STOPS] gradient;
    for (int index = 0; index < MAX_STOPS; index++) {
        gradient[index] = get_burst_color(style, float(index) / float(MAX_STOPS - 1));
    }
    return gradient;
}

float get_flash_strength(Style style, float normalized_age) {
    return style.flash * (1.0 - ease_out(normalized_age / style.flash_time, 1.8)) * min(flicker_scale, 1.0);
}

float get_ring_strength(Style style, float normalized_age) {
    return style.ring * (1.0 - ease_out(normalized_age / style.ring_time, 1.7));
}

// Returns the radius of the shock ring, in burst radii.
float get_ring_radius(Style style, float normalized_age) {
    return style.ring_size * (0.15 + 0.85 * ease_out(normalized_age / style.ring_time, 2.6));
}
