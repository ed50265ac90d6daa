#include "embed.h"

#include <csignal>
#include <sys/resource.h>
#include <sys/wait.h>
#include <zstd.h>

#include "exporter.h"

// clang-format off
#include "debug.h"
#include "diagnostic-core.h"
#include "opts.h"
#include "output.h"
#include "toplev.h"
// clang-format on

namespace
{

enum { COMPRESSION_LEVEL = 1, BYTES_PER_LINE = 1024 };

bool has_forked;
FILE *to_compiler; // set in the twin only
std::string frame;

// Debug information and -frecord-gcc-switches quote the command line.
void forget_our_options()
{
    auto is_ours = [](const cl_decoded_option &option) {
        return (option.opt_index == OPT_fplugin_ && strcmp(lbasename(option.arg), "gimlet.so") == 0) ||
               (option.opt_index == OPT_fplugin_arg_ && strncmp(option.arg, "gimlet-", 7) == 0);
    };
    unsigned kept = 0;
    for (unsigned i = 0; i < save_decoded_options_count; i++)
        if (!is_ours(save_decoded_options[i]))
            save_decoded_options[kept++] = save_decoded_options[i];
    save_decoded_options_count = kept;
}

// The twin's messages, assembly and dump files would repeat the compiler's.
void silence_twin()
{
    int nowhere = open("/dev/null", O_WRONLY);
    const rlimit no_bytes = {0, 0};
    signal(SIGXFSZ, SIG_IGN);
    if (nowhere < 0 || setrlimit(RLIMIT_FSIZE, &no_bytes) != 0)
        _exit(1);
    for (FILE *stream : {stdout, stderr, asm_out_file})
        if (stream && dup2(nowhere, fileno(stream)) < 0)
            _exit(1);
}

// Leaves `frame` empty unless all of it arrived.
void receive_frame(int from_twin)
{
    char buffer[1 << 16];
    for (ssize_t count = 0; (count = read(from_twin, buffer, sizeof buffer)) != 0;) {
        if (count > 0)
            frame.append(buffer, static_cast<size_t>(count));
        else if (errno != EINTR)
            break;
    }
    if (ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size())
        frame.clear();
}

std::string directives()
{
    std::string text = "\t.pushsection " GIM_SECTION ",\"\"\n";
    for (size_t line = 0; line < frame.size(); line += BYTES_PER_LINE) {
        text += "\t.ascii \"";
        for (unsigned char byte : frame.substr(line, BYTES_PER_LINE))
            text += {'\\', static_cast<char>('0' + (byte >> 6)), static_cast<char>('0' + (byte >> 3 & 7)),
                     static_cast<char>('0' + (byte & 7))};
        text += "\"\n";
    }
    return text + "\t.popsection\n";
}

void write_section(void * /*unused*/, void * /*unused*/)
{
    if (seen_error() || !has_forked || !asm_out_file)
        return;
    if (frame.empty())
        fatal_error(UNKNOWN_LOCATION, "gimlet plugin: cannot export %s; %<gimlet extract%> on it shows why",
                    main_input_filename);
    // A fat object has the section from its top-level assembly already.
    if (!(flag_generate_lto && flag_fat_lto_objects))
        fputs(directives().c_str(), asm_out_file);
}

} // namespace

void embed::start(const char *plugin_name)
{
    forget_our_options();
    register_callback(plugin_name, PLUGIN_FINISH_UNIT, write_section, nullptr);
}

bool embed::is_twin()
{
    if (std::exchange(has_forked, true))
        return to_compiler != nullptr;
    fflush(nullptr);
    int ends[2];
    pid_t twin = pipe(ends) == 0 ? fork() : -1;
    if (twin < 0)
        fatal_error(UNKNOWN_LOCATION, "gimlet plugin: cannot start the export: %m");
    if (twin == 0) {
        close(ends[0]);
        silence_twin();
        // It ends soon, so neither debug information nor collecting garbage is worth the time.
        debug_hooks = &do_nothing_debug_hooks;
        param_ggc_min_heapsize = INT_MAX;
        to_compiler = fdopen(ends[1], "wb");
        if (!to_compiler)
            _exit(1);
        return true;
    }
    close(ends[1]);
    receive_frame(ends[0]);
    close(ends[0]);
    waitpid(twin, nullptr, 0);
    return false;
}

void embed::end_twin(const std::string &unit)
{
    std::string packed(ZSTD_compressBound(unit.size()), '\0');
    size_t size = ZSTD_compress(packed.data(), packed.size(), unit.data(), unit.size(), COMPRESSION_LEVEL);
    _exit(ZSTD_isError(size) || fwrite(packed.data(), 1, size, to_compiler) != size ||
          fflush(to_compiler) != 0);
}

// The linker drops the sections of an LTO object, but the optimiser repeats its top-level assembly.
void embed::keep_through_lto()
{
    if (!flag_generate_lto || frame.empty())
        return;
    std::string text = directives();
    symtab->finalize_toplevel_asm(build_string(static_cast<unsigned>(text.size() + 1), text.c_str()));
}
