// What the vertex shader of a point light computes for its fragment shader.
struct LightParams {
    vec3 color;       // at the center
    float sharpness;  // the inverse square of the distance, in light radii, at which the intensity has halved
};
#pragma flat_varyings(LightParams)
