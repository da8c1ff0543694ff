"""Times alcon beside its peers. See docs/benchmarks.md."""
