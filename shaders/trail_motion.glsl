// Moves the ends of a trail segment: by their drift and impulse, and then along the ground.
// simulation/trail_motion.py explains the velocities.

in vec2 anchor, offset;            // their sum is where the old end was emitted, plus the air's displacement
in vec2 chord;                     // from there to the same point for the new end
in vec2 old_drift, new_drift;      // the lasting velocity of each end
in vec2 old_impulse, new_impulse;  // a further velocity, which decays
in float turn_angle;               // the change of direction along the segment after that decay, in radians
in vec4 joints;                    // x and y are 1 if the old and the new end are joints; z is 1 in a mirror copy

const float IMPULSE_TIME_CONSTANT = 0.35;  // in seconds

struct SegmentMotion {
    vec2 old_end;     // relative to the view origin
    vec2 chord;       // from the old end to the new end
    vec2 free_chord;  // the same without the ground, which the noise coordinates follow
    float turn_angle;
    vec2 densities;   // a factor for the old end and one for the new end
};

float get_angle_between(vec2 first, vec2 second) {
    return atan(dot(rotate_left(first), second), dot(first, second) + 1e-20);
}

// Returns how the ground displaces a point that has moved by `travel` (xy), and the point's density (z).
//
// Smoke spreads both ways, so with a plane every segment is drawn twice. The mirror copy shows only on the ground.
vec3 deflect_point(vec2 position, vec2 travel, float half_width) {
    vec2 normal = get_ground_normal();
    vec2 outward = rotate_left(normal) * (1.0 - 2.0 * joints.z);
    // The depth below the height at which smoke rests. Its knee is rounded, so that the ribbon bends smoothly.
    float knee = 0.5 * half_width + 1e-20;
    float sharp_depth = 0.3 * half_width - get_ground_height(position);
    float rounding = max(knee - abs(sharp_depth), 0.0);
    float depth = max(sharp_depth, 0.0) + 0.25 * rounding * (rounding / knee);
    float bias = dot(travel, outward) / (length(travel) + half_width + 1e-20);
    float density = mix(1.0 - joints.z, clamp(1.0 + 1.3 * bias, 0.0, 1.0), smoothstep(0.0, knee, depth));
    // Slanted smoke keeps its speed, so its ribbon and its noise are not stretched.
    float spread = sqrt((1.0 - bias) / max(1.0 + bias, 0.3));
    return vec3((normal + outward * spread) * depth, density);
}

// Returns the segment at the `ages` of its ends, in seconds. `half_widths` are those of its ends.
SegmentMotion get_segment_motion(vec2 ages, vec2 half_widths) {
    vec2 decays = exp(-ages / IMPULSE_TIME_CONSTANT);
    vec2 impulse_times = IMPULSE_TIME_CONSTANT * (1.0 - decays);
    vec2 old_travel = old_drift * ages.x + old_impulse * impulse_times.x;
    vec2 new_travel = new_drift * ages.y + new_impulse * impulse_times.y;

    SegmentMotion motion;
    motion.old_end = to_view_relative(anchor, offset + old_travel);
    motion.chord = chord + new_travel - old_travel;
    motion.free_chord = motion.chord;
    motion.densities = vec2(1.0);
    // The younger end has more of its impulse left, which bends the segment.
    vec2 bend = 0.25 * (old_impulse + new_impulse) * (decays.y - decays.x) * (ages.x - ages.y);
    motion.turn_angle = turn_angle + clamp(get_angle_between(motion.chord + bend, motion.chord - bend), -1.0, 1.0);

    if (has_ground()) {
        vec3 old_deflection = deflect_point(motion.old_end, old_travel, half_widths.x);
        vec3 new_deflection = deflect_point(motion.old_end + motion.chord, new_travel, half_widths.y);
        // The trail of a nozzle that is underground stays there, and is not drawn.
        if (get_ground_height(to_view_relative(anchor, vec2(0.0))) < -half_widths.y) {
            motion.densities -= joints.z;
        } else {
            motion.old_end += old_deflection.xy;
            motion.chord += new_deflection.xy - old_deflection.xy;
            motion.densities = vec2(old_deflection.z, new_deflection.z);
            motion.turn_angle *= 1.0 - smoothstep(0.0, half_widths.x + 1e-20, length(old_deflection.xy));
        }
    }
    return motion;
}
