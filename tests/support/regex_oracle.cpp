// Whether the real std::regex accepts a pattern, for tests/unit/regex_syntax_test.c.
#include <regex>

extern "C" bool regex_oracle_accepts(const char *pattern, size_t length, unsigned flags)
{
    try {
        std::regex compiled(pattern, length, static_cast<std::regex::flag_type>(flags));
        return true;
    } catch (const std::regex_error &) {
        return false;
    }
}
