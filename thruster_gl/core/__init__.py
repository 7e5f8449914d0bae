"""Tables, scalar and array math, input validation and velocity estimation."""
