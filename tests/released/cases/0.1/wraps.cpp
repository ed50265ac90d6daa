void next(int n) noexcept { int more = n + 1; if (more < n) throw 1; }
