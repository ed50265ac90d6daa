"""The benchmark of `gimlet recover`."""
