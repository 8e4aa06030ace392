"""Benchmarks against other miners. See docs/performance.md."""
