// What hull.vert computes for hull.frag. In pattern space, the sprite's image is centered and has an area of 1.
struct HullParams {
    vec4 color;
    vec4 texture_rect;
    vec4 world_to_pattern;  // the columns of a matrix
    vec2 center;            // the world position of `pivot`
    vec2 pivot;
    vec2 image_size;
    vec2 inset;             // of the texture coordinates

    // A point is in the cell where `distance - dot(normal, point)` is positive for each of eight cuts.
    vec4 normal_x0;
    vec4 normal_y0;
    vec4 distance0;
    vec4 normal_x1;
    vec4 normal_y1;
    vec4 distance1;

    float is_flash;
    float is_pixelated;
    float softness;    // the width of a cut's antialiasing: 0 at the first instant, so that there is no seam
    float heat;
    float edge_width;  // of the glow, in pattern space
};
#pragma flat_varyings(HullParams)

const float JAG_AMPLITUDE = 0.02;  // the largest displacement of a cut, in pattern space
