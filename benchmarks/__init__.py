"""Speed beside OpenNRE, and accuracy. `docs/benchmarks.md` has the figures."""
