// What beam.vert computes for beam.frag. Lengths are in pixels, with x running from the source to the target.
struct BeamParams {
    vec3 core_color;
    float beam_length;
    vec3 fringe_color;
    float half_width;     // at the source
    vec3 glow_color;
    float end_width;      // this and the next three are fractions of the width
    float core_width;
    float glow_width;
    float arc_width;
    float arc_distance;
    float amplitude;
    float jaggedness;
    float wavelength;
    float turbulence;
    float scroll_phase;
    float strike;         // selects the path
    float seed;
    float ray_phase;
    float flare_radius;
    float impact_radius;
    float heat;           // multiplies the heat of every part
    float alpha;
    float cover;
    float color_steps;

    // Used only with PIXEL_GRID
    vec2 start_position;  // relative to the view origin
    vec2 x_axis;          // in pixels per world unit
};
#pragma flat_varyings(BeamParams)

const float MIN_HALF_WIDTH = 0.9;  // in pixels. A thinner band is drawn this wide, and dimmer.
const float BAND_EXTENT = 1.45;    // in half widths: where a band has faded out
const float MAX_WIDTH_GAIN = 0.45;  // the fraction of its width that a beam gains from the strongest turbulence
