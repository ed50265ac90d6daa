// Prints or counts the first lines of files, with CLI11.
// The planted bug converts an option's text itself, after the parser's handler has been left.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

struct Settings {
    std::vector<std::string> files;
    std::string separator = "--";
    int limit = 10;
    int skip = 0;
    bool numbers = false;
};

static int visit(const std::string &path, const Settings &settings, bool prints)
{
    std::ifstream file(path);
    int count = 0;
    for (std::string line; count < settings.limit && std::getline(file, line); count++) {
        if (!prints || count < settings.skip)
            continue;
        if (settings.numbers)
            std::cout << count + 1 << ' ';
        std::cout << line << '\n';
    }
    return count;
}

int main(int argc, char **argv)
{
    CLI::App app{"Looks at the first lines of files"};
    Settings settings;
    app.require_subcommand(1);
    app.add_option("-n,--limit", settings.limit, "How many lines")->check(CLI::Range(1, 10000));

    CLI::App *show = app.add_subcommand("show", "Print the lines");
    show->add_option("files", settings.files, "What to read")->required()->check(CLI::ExistingFile);
    show->add_flag("--numbers", settings.numbers, "Number the lines");
    show->add_option("--separator", settings.separator, "What follows a file")->capture_default_str();
#ifdef PLANTED_BUG
    std::string skip = "0";
    show->add_option("--skip", skip, "Lines to leave out");
#else
    show->add_option("--skip", settings.skip, "Lines to leave out")->check(CLI::NonNegativeNumber);
#endif

    CLI::App *count = app.add_subcommand("count", "Count the lines");
    count->add_option("files", settings.files, "What to read")->required()->check(CLI::ExistingFile);

    CLI11_PARSE(app, argc, argv);

#ifdef PLANTED_BUG
    settings.skip = std::stoi(skip); // aborts with the bug
#endif
    for (const std::string &path : settings.files) {
        int lines = visit(path, settings, show->parsed());
        if (count->parsed())
            std::cout << path << ": " << lines << '\n';
        else
            std::cout << settings.separator << '\n';
    }
}
