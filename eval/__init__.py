"""Experiments and benchmarks. Run each module with python -m from a clone."""
