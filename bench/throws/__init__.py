"""The benchmarks of `gimlet throws` and of its HTML report."""
