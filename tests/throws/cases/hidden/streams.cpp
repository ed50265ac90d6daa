#include <fstream>
#include <iostream>
#include <sstream>
struct Broken : std::streambuf {
    int underflow() override { fail(); return 0; }
    int overflow(int) override { fail(); return 0; }
};
struct Unsynced : std::streambuf {
    int overflow(int c) override { return c; }
    int sync() override { return -1; }
};

void aborts_reading_buffer() noexcept { Broken buffer; buffer.sgetc(); }

void aborts_writing_buffer() noexcept { Broken buffer; buffer.sputn("ab", 2); }

void catches_through_masked_stream() noexcept {
    Broken buffer;
    std::istream in(&buffer);
    try {
        in.exceptions(std::ios::badbit);
        in.get();
    } catch (int) { caught(); } catch (...) {}
}

void catches_through_masked_output() noexcept {
    Broken buffer;
    std::ostream out(&buffer);
    try {
        out.exceptions(std::ios::badbit);
        out << "text" << 1;
    } catch (int) { caught(); } catch (...) {}
}

void ends_without_mask() noexcept {
    Broken buffer;
    std::iostream stream(&buffer);
    stream.get();
    stream << 1;
}

void ends_with_stock_buffer() noexcept { std::stringbuf buffer("a"); buffer.sgetc(); }

void aborts_by_copied_mask() noexcept {
    std::istringstream strict, in;
    try { strict.exceptions(std::ios::failbit); in.copyfmt(strict); } catch (...) {}
    in.get();
}

void aborts_by_swapped_mask() noexcept {
    std::istringstream strict, in;
    try { strict.exceptions(std::ios::failbit); } catch (...) {}
    strict.swap(in);
    in.get();
}

void aborts_by_mask_swapped_freely() noexcept {
    std::istringstream strict, in;
    try { strict.exceptions(std::ios::failbit); } catch (...) {}
    swap(in, strict);
    in.get();
}

void aborts_by_moved_mask() noexcept {
    std::istringstream strict;
    try { strict.exceptions(std::ios::failbit); } catch (...) {}
    std::istringstream in(std::move(strict));
    in.get();
}

void aborts_by_assigned_mask() noexcept {
    std::ifstream strict, in;
    try { strict.exceptions(std::ios::failbit); } catch (...) {}
    in = std::move(strict);
    in.get();
}

void ends_copying_no_mask() noexcept {
    std::istringstream lax, in;
    in.copyfmt(lax);
    in.get();
}

void aborts_by_tied_stream() noexcept {
    Unsynced buffer;
    std::ostream strict(&buffer);
    std::ostringstream out;
    try { strict.exceptions(std::ios::badbit); } catch (...) {}
    out.tie(&strict);
    out << 1;
}

void ends_tied_to_lax_stream() noexcept {
    Unsynced buffer;
    std::ostream lax(&buffer);
    std::ostringstream out;
    out.tie(&lax);
    out << 1;
}

void aborts_by_unitbuf() noexcept {
    Unsynced buffer;
    std::ostream out(&buffer);
    try {
        out.exceptions(std::ios::badbit);
        out << std::unitbuf;
        out << 1;
    } catch (...) {}
}

void aborts_by_unitbuf_flag() noexcept {
    Unsynced buffer;
    std::ostream out(&buffer);
    try {
        out.exceptions(std::ios::badbit);
        out.setf(std::ios::unitbuf);
        out.put('a');
    } catch (...) {}
}

void ends_with_unitbuf_and_no_mask() noexcept {
    Unsynced buffer;
    std::ostream out(&buffer);
    out << std::unitbuf;
    out << 1;
    std::cerr << 1;
}

void ends_with_other_flags() noexcept {
    Unsynced buffer;
    std::ostream out(&buffer);
    try {
        out.exceptions(std::ios::badbit);
        out.setf(std::ios::hex);
        out << std::boolalpha << 1;
    } catch (...) {}
}

void aborts_by_copied_unitbuf() noexcept {
    Unsynced buffer;
    std::ostringstream pattern;
    pattern.setf(std::ios::unitbuf);
    std::ostream out(&buffer);
    try {
        out.copyfmt(pattern);
        out.exceptions(std::ios::badbit);
        out << 1;
    } catch (...) {}
}

void aborts_by_unitbuf_among_flags() noexcept {
    Unsynced buffer;
    std::ostream out(&buffer);
    try {
        out.exceptions(std::ios::badbit);
        out.setf(std::ios::hex | std::ios::unitbuf);
        out << 1;
    } catch (...) {}
}
