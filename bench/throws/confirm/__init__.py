"""The benchmark of `gimlet throws --confirm`, beside plain AFL++."""
