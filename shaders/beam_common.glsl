// A beam's vertex attributes, and what its image and its light share.
#include "gradient.glsl"
#include "noise.glsl"

in vec2 start_anchor, start_offset;  // their sum is the position of the source
in vec2 span;                        // from there to the impact
in float width;
in float intensity;     // from 0 to 1, as it fades
in float beam_opacity;  // of its source
in float seed;          // an integer
in vec4 packed_color;   // replaces the style's colors if its alpha is 0
in float style_index;

const float MAX_DRAWN_LENGTH = 3e4;  // in pixels from the view's center. Larger triangles interpolate imprecisely.

// Beam space is in world units, with x running from the source to the target.
struct BeamFrame {
    vec2 start;  // relative to the view origin
    vec2 axis;
    float beam_length;
    float pixels_per_unit;
};

BeamFrame get_beam_frame() {
    vec2 start = to_view_relative(start_anchor, start_offset);
    float beam_length = length(span);
    vec2 axis = beam_length > 0.0 ? span / beam_length : vec2(1.0, 0.0);
    vec2 nearest_point = start + axis * clamp(-dot(start, axis), 0.0, beam_length);
    return BeamFrame(start, axis, beam_length, get_pixels_per_unit(nearest_point));
}

// Returns `position` in beam space, moved along the axis to within MAX_DRAWN_LENGTH of the view.
vec2 limit_to_view(BeamFrame frame, vec2 position) {
    float view_x = -dot(frame.start, frame.axis);
    float limit = MAX_DRAWN_LENGTH / frame.pixels_per_unit;
    return vec2(clamp(position.x, view_x - limit, view_x + limit), position.y);
}

vec2 from_beam_space(BeamFrame frame, vec2 position) {
    return frame.start + frame.axis * position.x + rotate_left(frame.axis) * position.y;
}

// Returns the color at `position`: 0 for the core, 0.5 for the fringe, and 1 for the glow.
vec3 get_beam_color(Style style, float position) {
    vec3 tint = mix(vec3(1.0), packed_color.rgb, min(0.08 + 2.0 * position, 1.0));
    return packed_color.a < 0.5 ? tint : sample_gradient(style.stops, style.stop_count, position) / 255.0;
}

// Returns the number of strikes so far. Beams do not strike at the same instant.
float get_strike_phase(Style style) {
    return mod(style.strike_rate * time, NOISE_PERIOD) + 0.618 * seed;
}

// Returns the factor of the whole beam's brightness, which is 1 on average. `channel` selects an independent one.
float get_flicker(Style style, float channel) {
    float noise = sample_value_noise(vec2(time * 32.0, seed + channel)).x;
    float strike_decay = style.strike_rate > 0.0 ? 0.5 - fract(get_strike_phase(style)) : 0.0;
    return max(1.0 + style.flicker * flicker_scale * (0.7 * noise + strike_decay), 0.2);
}
