// Interpolates the first `stop_count` of `stops`. `position` is 0 at the first stop and 1 at the last, and is clamped.
vec3 sample_gradient(vec3 stops[MAX_STOPS], float stop_count, float position) {
    vec3 color = stops[0];
    for (int index = 1; index < MAX_STOPS; index++) {
        color = mix(color, stops[index], clamp(position * (stop_count - 1.0) - float(index - 1), 0.0, 1.0));
    }
    return color;
}
