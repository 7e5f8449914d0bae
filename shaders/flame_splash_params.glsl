// What flame_splash.vert computes for flame_splash.frag. Lengths are in world units.
//
//       _.-~-._    \ /    _.-~-._
//     <         `--.V.--'         >   thickness
//     ======== impact_point ========
const float MAX_SPLASH_HEIGHT = 2.4;  // in thicknesses

struct SplashParams {
    vec2 impact_point;  // relative to the view origin
    vec2 lengths;       // of the lobe against the plane's tangent, and of the lobe along it
    vec3 outer_color;   // premultiplied by the intensity
    float thickness;
    vec3 core_color;
    float pixels_per_unit;
    float turbulence;
    float turbulence_phase;
    float cover;
    float color_steps;
};
#pragma flat_varyings(SplashParams)
