"""The library's effects implemented in Arcade alone, for the benchmarks to compare against."""
