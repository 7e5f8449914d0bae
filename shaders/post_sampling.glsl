// Reads the copies of the frame and the low-resolution buffers. Positions are in pixels from the buffers' corner.
uniform vec4 arguments[6];  // those after the first two belong to each filter
uniform highp sampler2D scene;

// The left, bottom, right and top, in framebuffer coordinates, of the buffers and of the valid pixels of `scene`
#define BUFFER_REGION arguments[0]
#define SCENE_AREA arguments[1]

// The side of a texel of each buffer, in pixels. Keep these in step with render/post/.
const float EMISSION_SCALE = 2.0;
const float BLOOM_SCALE = 4.0;
const float DISPLACEMENT_SCALE = 4.0;
const float LIGHT_SCALE = 8.0;

// The alpha of the emission is 0 where nothing covers the effects. What covers the back layer alone adds up to 1,
// and what covers the front layer too adds up to this.
const float FRONT_COVERAGE = 64.0;

// Returns the nearest position that is at least `inset` pixels inside the frame.
vec2 clamp_to_scene(vec2 position, float inset) {
    return min(max(position, SCENE_AREA.xy - BUFFER_REGION.xy + inset), SCENE_AREA.zw - BUFFER_REGION.xy - inset);
}

vec4 sample_frame(highp sampler2D frame, vec2 position) {
    vec2 texel = clamp(position + BUFFER_REGION.xy, SCENE_AREA.xy + 0.5, SCENE_AREA.zw - 0.5);
    return textureLod(frame, texel / vec2(textureSize(frame, 0)), 0.0);
}

vec4 sample_scene(vec2 position) {
    return sample_frame(scene, position);
}

vec4 sample_buffer(highp sampler2D source, float scale, vec2 position) {
    return textureLod(source, position / (scale * vec2(textureSize(source, 0))), 0.0);
}
