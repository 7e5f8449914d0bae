#include "post_light_fragment.glsl"
