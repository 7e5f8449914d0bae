// The collision plane, for both shader stages. Positions are relative to the view origin.

// xy is the unit normal, or zero without a plane; z is the height of the view origin; w is pixels per world unit.
uniform vec4 collision_plane;

bool has_ground() {
    return collision_plane.w > 0.0;
}

vec2 get_ground_normal() {
    return collision_plane.xy;
}

// Returns the signed distance of `position` above the plane, in world units.
float get_ground_height(vec2 position) {
    return dot(position, collision_plane.xy) + collision_plane.z;
}
