"""The state of flames, sparks, trails and bursts, and how it advances. It depends on numpy only."""
