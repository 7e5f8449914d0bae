// Reads the copy of the frame and the low-resolution buffers. Positions are in pixels from the viewport's corner.
// A texture may be larger than its part in use, so every position is clamped.
uniform vec4 viewport;    // the left edge, the bottom edge, the width and the height
uniform vec4 scene_area;  // the left, bottom, right and top of the valid pixels, in framebuffer coordinates
uniform highp sampler2D scene;

// The side of a texel of each buffer, in pixels. Keep these in step with render/post/.
const float EMISSION_SCALE = 2.0;
const float BLOOM_SCALE = 4.0;
const float DISPLACEMENT_SCALE = 4.0;
const float LIGHT_SCALE = 8.0;

vec4 sample_scene(vec2 position) {
    vec2 texel = clamp(position + viewport.xy, scene_area.xy + 0.5, scene_area.zw - 0.5);
    return textureLod(scene, texel / vec2(textureSize(scene, 0)), 0.0);
}

vec4 sample_buffer(highp sampler2D source, float scale, vec2 position) {
    vec2 texel = min(position / scale, ceil(viewport.zw / scale) - 0.5);
    return textureLod(source, texel / vec2(textureSize(source, 0)), 0.0);
}
