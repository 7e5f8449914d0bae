// The output of the fragment shaders that draw into the displacement buffer.
#include "ground.glsl"

in vec2 world_position;
out vec4 fragment_color;

const float MAX_OFFSET = 15.0;  // in texels. No sum of values below 16 can overflow a half float.
const float GROUND_FADE_TEXELS = 2.0;

// Limits an offset, in texels. The ground is not refracted.
vec2 limit_displacement(vec2 displacement) {
    float height = get_ground_height(world_position) * collision_plane.w;
    if (has_ground()) displacement *= clamp(height / GROUND_FADE_TEXELS - 0.5, 0.0, 1.0);
    return displacement * min(MAX_OFFSET / (length(displacement) + 1e-6), 1.0);
}

// Outputs an offset that moves only what was drawn before the back layer.
void write_haze(vec2 displacement) {
    fragment_color = vec4(limit_displacement(displacement), 0.0, 0.0);
}

// Outputs an offset that moves the effects, and all that was drawn before the front layer.
void write_displacement(vec2 displacement) {
    fragment_color = vec4(0.0, 0.0, limit_displacement(displacement));
}
