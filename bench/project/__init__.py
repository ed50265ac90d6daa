"""The benchmarks of reading a project: the cache, `gimlet wrap` and other compilers."""
