"""The benchmark of `gimlet allocs`."""
