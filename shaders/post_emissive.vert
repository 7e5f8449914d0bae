#include "post_filter.glsl"
