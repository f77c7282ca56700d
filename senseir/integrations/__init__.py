"""Thin adapters to other tools. Each module needs an extra, and nothing else in senseir imports one early."""
