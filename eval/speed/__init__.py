"""Benchmarks. docs/experiments/performance.md gives the method and the results."""
