"""Style classes, their validation and TOML files, and the registry of styles in use."""
