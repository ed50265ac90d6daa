"""The benchmark of `gimlet net`."""
