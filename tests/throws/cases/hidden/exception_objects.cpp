struct Bomb { ~Bomb() noexcept(false) { if (yes) throw 'b'; } };

void catches_from_exception_destructor() {
    try {
        try { throw Bomb(); } catch (Bomb &) {}
    } catch (char) { caught(); }
}

void aborts_by_exception_destructor() noexcept { try { throw Bomb(); } catch (...) {} }

void ends_with_unthrown_object() noexcept { static Bomb *kept = new Bomb; }
