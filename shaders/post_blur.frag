// Resamples a level of the blur pyramid to half or twice its resolution, with four bilinear taps.
uniform highp sampler2D scene;  // the previous level
uniform vec4 arguments;

out vec4 fragment_color;

struct BlurParams {
    vec2 source_size;  // the size of the valid region of `scene`, in texels
    float step_size;   // source texels per destination texel: 2 or 0.5
    float gain;        // multiplies the color
};

void main() {
    BlurParams blur = BlurParams(arguments.xy, arguments.z, arguments.w);
    vec2 texture_size = vec2(textureSize(scene, 0));
    float tap_spacing = blur.step_size > 1.0 ? 1.5 : 1.0;  // gives the binomial kernel 1 3 3 1 when downsampling
    vec4 sum = vec4(0.0);
    for (int index = 0; index < 4; index++) {
        vec2 texel = gl_FragCoord.xy * blur.step_size + (vec2(index & 1, index >> 1) - 0.5) * tap_spacing;
        sum += textureLod(scene, min(texel, blur.source_size - 0.5) / texture_size, 0.0);
    }
    fragment_color = 0.25 * sum * vec4(vec3(blur.gain), 1.0);
}
