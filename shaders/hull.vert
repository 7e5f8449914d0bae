// Draws a flash, or a fragment of a sprite, as a quad around its cell of the sprite's image.
#include "vertex_common.glsl"
#include "hull_params.glsl"

in vec2 anchor, offset;  // their sum is the position
in float life, max_life;
in vec4 color;
in float style_index;
in vec4 bounds, pivot_and_size;
in vec4 cuts0, cuts1, cuts2, cuts3;  // pairs of an angle and a distance
in vec2 x_axis, y_axis;
in vec4 motion;

void main() {
    Style style = load_style(style_index);
    float age = max_life - life;
    float normalized_age = age / max_life;

    // A fragment spins in the plane, and is foreshortened as it tumbles about an axis. Both slow down.
    float turn_time = (1.0 - exp(-0.6 * age)) / 0.6;
    float tilt = sin(motion.y * turn_time);
    vec2 axis = vec2(cos(9.0 * motion.x), sin(9.0 * motion.x));
    vec2 spin = vec2(cos(motion.x * turn_time), sin(motion.x * turn_time));
    mat2 foreshortening = mat2(1.0) - 0.4 * tilt * tilt * outerProduct(axis, axis);
    mat2 pattern_to_world = mat2(spin, rotate_left(spin)) * foreshortening * mat2(x_axis, y_axis);

    HullParams hull;
    hull.center = to_view_relative(anchor, offset);
    hull.pivot = pivot_and_size.xy;
    hull.image_size = pivot_and_size.zw;
    hull.texture_rect = style.texture_rect;
    hull.is_pixelated = style.pixelated;
    hull.is_flash = float(motion.xy == vec2(0.0));
    // With linear filtering, Arcade insets an image by half a texel, and outsets it on a flipped axis.
    hull.inset = 0.5 * motion.zw / hull.texture_rect.zw;
    mat2 world_to_pattern = inverse(pattern_to_world);
    hull.world_to_pattern = vec4(world_to_pattern[0], world_to_pattern[1]);
    mat2 pattern_to_pixel = get_world_to_pixel(hull.center) * pattern_to_world;
    float pixel_area = abs(determinant(pattern_to_pixel));
    vec2 pixels_per_unit = pixel_area / vec2(length(pattern_to_pixel[1]), length(pattern_to_pixel[0]));
    hull.normal_x0 = cos(vec4(cuts0.xz, cuts1.xz));
    hull.normal_y0 = sin(vec4(cuts0.xz, cuts1.xz));
    hull.distance0 = vec4(cuts0.yw, cuts1.yw);
    hull.normal_x1 = cos(vec4(cuts2.xz, cuts3.xz));
    hull.normal_y1 = sin(vec4(cuts2.xz, cuts3.xz));
    hull.distance1 = vec4(cuts2.yw, cuts3.yw);
    float separation = min(age / 0.04, 1.0);
    hull.softness = separation / min(pixels_per_unit.x, pixels_per_unit.y);
    hull.heat = separation * exp(-3.0 * normalized_age);
    hull.edge_width = 0.24 * pow(max(pixel_area, 1.0), -0.2);

    hull.color = color;
    if (hull.is_flash > 0.0) {
        hull.color.a *= (1.0 - normalized_age * normalized_age) * min(flicker_scale, 1.0);
    } else {
        hull.color.rgb *= (1.0 - 0.5 * smoothstep(0.0, 0.6, normalized_age)) * (1.0 + 0.3 * tilt);
        hull.color.a *= 1.0 - smoothstep(0.65, 1.0, normalized_age);
    }
    write_params(hull);

    vec2 padding = JAG_AMPLITUDE + hull.image_size / hull.texture_rect.zw + EDGE_PADDING / pixels_per_unit;
    vec2 corner = mix(bounds.xy - padding, bounds.zw + padding, 0.5 + 0.5 * get_quad_corner());
    // The rasterizer draws the image's border as it draws the sprite's, with or without multisampling.
    if (!PIXEL_GRID) corner = clamp(corner, -0.5 * hull.image_size, 0.5 * hull.image_size);
    bool is_visible = life > 0.0 && hull.color.a > 0.0 && pixel_area > 1e-6;
    write_vertex(hull.center + pattern_to_world * (corner - hull.pivot), is_visible);
}
