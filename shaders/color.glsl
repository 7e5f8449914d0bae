float get_max_channel(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

float get_luma(vec3 color) {
    return dot(color, vec3(0.299, 0.587, 0.114));
}
