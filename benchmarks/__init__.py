"""Speed and memory, measured side by side with a plain alternative. See docs/benchmarks.md."""
