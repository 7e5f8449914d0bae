"""The `thruster-gl` command line application. The library never imports this package."""
