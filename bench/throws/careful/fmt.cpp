// Lists the sizes of files under a heading of the user's choice, with header-only fmt.
// The planted bug formats that heading without a handler.
#define FMT_HEADER_ONLY
#include <cstdio>
#include <fmt/format.h>
#include <iterator>
#include <string>
#include <sys/stat.h>
#include <system_error>
#include <vector>

enum class Kind { file, folder, other };

template <> struct fmt::formatter<Kind> : formatter<string_view> {
    template <typename Context> auto format(Kind kind, Context &context) const
    {
        string_view name = kind == Kind::file ? "file" : kind == Kind::folder ? "folder" : "other";
        return formatter<string_view>::format(name, context);
    }
};

struct Size {
    long long bytes;
};

template <> struct fmt::formatter<Size> {
    bool is_exact = false;

    constexpr auto parse(format_parse_context &context)
    {
        auto at = context.begin();
        if (at != context.end() && *at == 'b') {
            is_exact = true;
            ++at;
        }
        if (at != context.end() && *at != '}')
            throw format_error("invalid format for a size");
        return at;
    }

    template <typename Context> auto format(Size size, Context &context) const
    {
        return is_exact ? fmt::format_to(context.out(), "{} B", size.bytes)
                        : fmt::format_to(context.out(), "{:8.1f} KiB", size.bytes / 1024.0);
    }
};

template <typename... Args> static void warn(fmt::format_string<Args...> pattern, Args &&...args)
{
    std::fputs(fmt::format("sizes: {}\n", fmt::format(pattern, std::forward<Args>(args)...)).c_str(), stderr);
}

static std::string heading(const char *pattern, int count)
{
#ifdef PLANTED_BUG
    return fmt::format(fmt::runtime(pattern), count); // aborts with the bug
#else
    try {
        return fmt::format(fmt::runtime(pattern), count);
    } catch (const fmt::format_error &error) {
        warn("bad heading '{}': {}", pattern, error.what());
        return fmt::format("{} files", count);
    }
#endif
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        warn("usage: {} HEADING FILE...", argv[0]);
        return 2;
    }
    fmt::memory_buffer table;
    std::vector<std::string> missing;
    Size total{0};
    for (int i = 2; i < argc; i++) {
        struct stat status;
        if (stat(argv[i], &status) != 0) {
            missing.push_back(argv[i]);
            continue;
        }
        Kind kind = S_ISREG(status.st_mode) ? Kind::file : S_ISDIR(status.st_mode) ? Kind::folder : Kind::other;
        fmt::format_to(std::back_inserter(table), "{:<24} {:>6} {:04o} {}\n", argv[i], kind,
                       status.st_mode & 07777, Size{status.st_size});
        total.bytes += status.st_size;
    }
    if (!missing.empty())
        warn("not found: {}", fmt::join(missing, ", "));
    std::string title = heading(argv[1], argc - 2);
    try {
        fmt::print("{:-^48}\n{}total: {:b}\n", title, fmt::to_string(table), total);
    } catch (const std::system_error &error) {
        warn("{}", error.what());
        return 1;
    }
}
