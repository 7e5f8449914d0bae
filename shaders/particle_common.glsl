// The vertex attributes of every particle pool.
in vec2 anchor, offset;  // their sum is the position
in vec2 velocity;
in float life, max_life; // the remaining and the total lifetime, in seconds
in float size;           // the initial radius, in world units
in vec4 color;           // alpha is the opacity of its emitter
in float style_index;

float get_normalized_age() {
    return 1.0 - life / max_life;
}

// Returns the position relative to the view origin.
vec2 get_particle_center() {
    return to_view_relative(anchor, offset);
}

// Returns the values of the size curve and of the opacity curve at the particle's age.
vec2 sample_curves(Style style) {
    vec2 position = get_normalized_age() * (style.curve_lengths - 1.0);
    vec2 values = style.curves[0];
    for (int index = 1; index < MAX_STOPS; index++) {
        values = mix(values, style.curves[index], clamp(position - float(index - 1), 0.0, 1.0));
    }
    return values;
}
