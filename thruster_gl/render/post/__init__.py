"""Post effects: bloom, lighting and refraction, applied to what has been drawn."""
