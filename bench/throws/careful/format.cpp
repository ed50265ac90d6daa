// Counts the words of its arguments and input and prints the commonest, with std::format.
// The planted bug takes the layout of a row from the command line.
#include <algorithm>
#include <format>
#include <iostream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

struct Share {
    std::size_t part, whole;
};

template <> struct std::formatter<Share> {
    constexpr auto parse(std::format_parse_context &context)
    {
        if (context.begin() != context.end() && *context.begin() != '}')
            throw std::format_error("a share takes no format");
        return context.begin();
    }

    auto format(const Share &share, std::format_context &context) const
    {
        return std::format_to(context.out(), "{:5.1f}%", 100.0 * share.part / share.whole);
    }
};

template <typename... Args> static void note(std::format_string<Args...> pattern, Args &&...args)
{
    std::cerr << std::vformat(pattern.get(), std::make_format_args(args...)) << '\n';
}

int main(int argc, char **argv)
{
    std::map<std::string, std::size_t> counts;
    std::size_t total = 0;
    for (int i = 1; i < argc; i++, total++)
        counts[argv[i]]++;
    for (std::string word; std::cin >> word; total++)
        counts[word]++;
    if (total == 0) {
        note("{}: no words", argv[0]);
        return 1;
    }
    std::vector<std::pair<std::string, std::size_t>> rows(counts.begin(), counts.end());
    std::ranges::stable_sort(rows, std::greater{}, [](const auto &row) { return row.second; });

    std::string table = std::format("{:=^40}\n", " words ");
    for (const auto &[word, count] : rows) {
#ifdef PLANTED_BUG
        table += std::vformat(argc > 1 ? argv[1] : "{} {}\n", std::make_format_args(word, count)); // aborts with the bug
#else
        std::format_to(std::back_inserter(table), "{:<20.20} {:>8} {}\n", word, count, Share{count, total});
#endif
    }
    std::cout << table << std::format("{0} words ({0:#x}), {1} different\n", total, rows.size());
}
