// A flame's vertex attributes, which its image, its light and its heat haze share.
in vec2 nozzle_position;     // relative to the view origin
in vec2 exhaust_direction;   // a unit vector
in float flame_length;
in float half_width;
in float secondary_stretch;  // multiplies the length of the secondary cone
in float turbulence_phase;   // in radians; one turn scrolls the noise by its period
in vec4 outer_color;         // alpha is the opacity of the whole flame
in vec4 core_color;
in float style_index;
