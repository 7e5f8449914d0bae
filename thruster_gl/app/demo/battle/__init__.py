"""A small game that uses only the library's public API. Its calls to the library are in `effects`."""
