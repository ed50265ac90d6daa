#include <functional>
#include <locale>
#include <memory_resource>
#include <regex>
#include <string>
#include <system_error>
struct Grouping : std::numpunct<char> {
    std::string do_grouping() const override { fail(); return ""; }
};
struct Upstream : std::pmr::memory_resource {
    void *do_allocate(size_t size, size_t) override { fail(); return malloc(size); }
    void do_deallocate(void *, size_t, size_t) override {}
    bool do_is_equal(const memory_resource &) const noexcept override { return false; }
};
struct Category : std::error_category {
    const char *name() const noexcept override { return "own"; }
    std::string message(int) const override { fail(); return ""; }
};
template <class T> struct Scarce : std::allocator<T> {
    template <class U> struct rebind { using other = Scarce<U>; };
    T *allocate(size_t count) { fail(); return std::allocator<T>::allocate(count); }
};
struct Traits : std::regex_traits<char> {
    template <class I> char_class_type lookup_classname(I, I, bool = false) const { fail(); return {}; }
};

void aborts_in_facet() noexcept { Grouping facet; facet.grouping(); }

void aborts_in_upstream() noexcept {
    Upstream upstream;
    std::pmr::monotonic_buffer_resource arena(&upstream);
    (void)arena.allocate(8);
}

void catches_from_pool() noexcept {
    Upstream upstream;
    try {
        std::pmr::unsynchronized_pool_resource pool(&upstream);
        (void)pool.allocate(8);
    } catch (int) { caught(); }
}

void aborts_in_category() noexcept { Category category; std::error_code(1, category).message(); }

void catches_from_system_error() noexcept {
    Category category;
    try { std::system_error error(1, category); } catch (int) { caught(); }
}

void aborts_in_string_allocator() noexcept {
    std::basic_string<char, std::char_traits<char>, Scarce<char>> text;
    text.reserve(100);
}

void catches_from_wide_string_allocator() noexcept {
    std::basic_string<wchar_t, std::char_traits<wchar_t>, Scarce<wchar_t>> text;
    try { text.append(100, L'a'); } catch (int) { caught(); }
}

void ends_with_stock_strings() noexcept {
    std::wstring text;
    text.reserve(100);
    const char narrow[] = "abc";
    std::wstring wide(narrow, narrow + 3);
}

void catches_from_regex_traits() noexcept {
    try { std::basic_regex<char, Traits> pattern("\\d"); } catch (int) { caught(); } catch (...) {}
}

void aborts_in_copy_of_moved_function() noexcept {
    std::function<void()> first = [] {};
    std::function<void()> second = std::move(first);
    std::function<void()> copy = first;
    copy();
}

void ends_in_copy_of_function() noexcept {
    std::function<void()> first = [] {};
    std::function<void()> second = std::move(first);
    std::function<void()> copy = second;
    copy();
}
