"""The draw path, written once against OpenGL 3.3. An adapter supplies the context and its functions."""
