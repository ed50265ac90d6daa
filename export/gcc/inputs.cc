// The files that the compiler read, so that gimlet can tell when one has changed.
#include <fstream>
#include <map>
#include <xxhash.h>

#include "exporter.h"

// clang-format off
#include "opts.h"
#include "toplev.h"
// clang-format on

namespace
{

timespec read_from;
std::string private_folder;

bool is_later(const timespec &a, const timespec &b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

// A file that changed after the compiler began to read may not be what it read.
uint64_t digest_of(const char *path)
{
    struct stat status = {};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || is_later(status.st_ctim, read_from))
        return 0;
    std::ifstream file(path, std::ios::binary);
    std::string content(static_cast<size_t>(status.st_size), '\0');
    return file.read(content.data(), status.st_size) ? XXH3_64bits(content.data(), content.size()) : 0;
}

// By name, so that a precompiled header does not change the order.
std::map<std::string, gim::gim_input> find_inputs()
{
    std::map<std::string, gim::gim_input> found;
    for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table); i++) {
        const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, static_cast<int>(i));
        const char *name = LINEMAP_FILE(map);
        bool is_private = name && !private_folder.empty() && startswith(name, private_folder.c_str());
        if (name && *name && *name != '<' && !is_private && !found.count(name))
            found[name] = {0, flag_if(LINEMAP_SYSP(map) != 0, gim::INPUT_IS_SYSTEM), digest_of(name)};
    }
    return found;
}

} // namespace

void exporter::start_reading(const char *scratch)
{
    private_folder = scratch ? std::string(scratch) + "/" : "";
    clock_gettime(CLOCK_REALTIME, &read_from);
    // Preprocessed text names files that were read when it was made.
    struct stat text = {};
    for (unsigned i = 0; i < save_decoded_options_count; i++)
        if (save_decoded_options[i].opt_index == OPT_fpreprocessed && save_decoded_options[i].value &&
            num_in_fnames && stat(in_fnames[0], &text) == 0 && S_ISREG(text.st_mode))
            read_from = text.st_ctim;
}

void exporter::export_inputs()
{
    static const std::map<std::string, gim::gim_input> inputs = find_inputs();
    out.header.source = out.string(main_input_filename);
    for (auto [name, input] : inputs) {
        input.file = out.string(name.c_str());
        out.inputs.push_back(input);
    }
    out.contents.holds |= gim::HOLDS_INPUTS;
}
