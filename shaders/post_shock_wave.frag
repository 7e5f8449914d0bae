// Shades a shock wave as a ring-shaped lens, which magnifies what is on the ring and compresses what is beside it.
#include "post_displacement.glsl"
#include "post_shock_wave_params.glsl"

in vec2 ring_position;

void main() {
    ShockWaveParams wave = read_params();
    float radial = max(length(ring_position), 1e-4);
    float depth = clamp((1.0 - radial) / wave.half_thickness, -1.0, 1.0);  // positive inside the ring
    float window = 1.0 - depth * depth;
    vec2 displacement = ring_position / radial * (1.5 * depth * window * window);
    write_displacement(displacement.x * wave.x_amplitude + displacement.y * wave.y_amplitude);
}
