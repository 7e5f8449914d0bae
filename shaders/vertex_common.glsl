// The uniforms and coordinate transforms of every vertex shader.
//
// Positions are in world units from the view origin, a point at the center of the view, so float32 is precise enough.
// With PIXEL_GRID, "pixel" means one cell of the world-aligned grid of `pixel_size`, and not one framebuffer pixel.
#include "blend_pass.glsl"
#include "ground.glsl"

uniform mat3 world_to_clip;  // from (x, y, 1) to clip-space (x, y, w)
uniform vec2 viewport_size;  // in framebuffer pixels
uniform vec4 view_origin;    // a float64 position as two float32 parts: the high in xy and the low in zw
uniform float pixel_size;
uniform float flicker_scale;
uniform float time;          // in seconds, on the same clock as the time attributes

out vec2 world_position;

const float PI = 3.14159265;

// Padding around each shape, in pixels. Antialiasing extends half a pixel past an edge, and MSAA samples or the
// corners of a grid cell extend further.
const float EDGE_PADDING = PIXEL_GRID ? 2.0 : 1.0;

// Returns `anchor + offset` relative to the view origin. The high parts cancel exactly, and the clamps stop the
// compiler from reassociating the sum.
vec2 to_view_relative(vec2 anchor, vec2 offset) {
    return clamp(anchor - view_origin.xy, -1e30, 1e30) + clamp(offset - view_origin.zw, -1e30, 1e30);
}

vec4 to_clip_space(vec2 position) {
    vec3 clip = world_to_clip[0] * position.x + world_to_clip[1] * position.y + world_to_clip[2];
    return vec4(clip.xy, 0.0, clip.z);
}

// Returns the Jacobian of the projection at `position`: the matrix from a small world-space vector to pixels.
mat2 get_world_to_pixel(vec2 position) {
    if (PIXEL_GRID) return mat2(1.0 / pixel_size);
    vec4 clip = to_clip_space(position);
    vec2 ndc = clip.xy / clip.w;
    vec2 scale = 0.5 * viewport_size / clip.w;
    return mat2(
        (world_to_clip[0].xy - ndc * world_to_clip[0].z) * scale,
        (world_to_clip[1].xy - ndc * world_to_clip[1].z) * scale
    );
}

float get_pixels_per_unit(vec2 position) {
    return sqrt(abs(determinant(get_world_to_pixel(position))));
}

// Rotates `vector` by 90 degrees counterclockwise.
vec2 rotate_left(vec2 vector) {
    return vec2(-vector.y, vector.x);
}

// Returns this vertex's corner of a quad that is drawn as a triangle strip. Each component is -1 or 1.
vec2 get_quad_corner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
}

// Outputs the vertex. The vertices of an invisible instance coincide, so it has no area. They stay inside the clip
// volume, so that a warm-up draw reaches the rasterizer.
void write_vertex(vec2 position, bool is_visible) {
    world_position = position;
    gl_Position = is_visible ? to_clip_space(position) : vec4(0.0, 0.0, 0.0, 1.0);
}
