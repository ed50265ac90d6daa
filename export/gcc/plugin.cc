// Hooks the exporter into GCC.
// Arguments: output=FILE; object=FILE for the object that the user's build makes of this unit;
// scratch=FOLDER for gimlet's own files; after=PASS[,PASS...] or after=all. Without output, embed=FOLDER
// compiles as usual and stores the unit in the object; FOLDER is where the build runs.
#include "embed.h"
#include "stages.h"

// clang-format off
#include "context.h"
#include "diagnostic-core.h"
#include "plugin-version.h"
#include "toplev.h"
#include "tree-pass.h"
// clang-format on

int plugin_is_GPL_compatible;

namespace
{

exporter *unit;
const char *output_path, *after, *embed_folder, *scratch;
stages wanted;
opt_pass *first_export;

const pass_data export_pass_data = {GIMPLE_PASS, "*gimlet", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};

struct export_pass : gimple_opt_pass {
    export_pass() : gimple_opt_pass(export_pass_data, g)
    {
    }

    unsigned execute(function *fun) override
    {
        if (seen_error() || (embed_folder && !embed::is_twin()))
            return 0;
        if (!after)
            unit->export_function(fun);
        else
            wanted.add_original(fun);
        return 0;
    }
};

void note_throw_starts(void *function, void * /*unused*/)
{
    unit->note_throw_starts(static_cast<tree>(function));
}

// Every needed function has been lowered by now, and the rest of the compilation is of no use.
void finish(void * /*unused*/, void * /*unused*/)
{
    if (seen_error())
        return;
    if (embed_folder && !embed::is_twin()) {
        embed::keep_through_lto();
        return;
    }
    if (after) {
        wanted.close_all();
    } else {
        unit->export_symbols();
        unit->export_inputs();
    }
    std::string bytes = after ? std::move(wanted.bytes) : unit->out.bytes();
    if (embed_folder)
        embed::end_twin(bytes);
    FILE *file = fopen(output_path, "wb");
    if (!file || fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || fclose(file) != 0)
        fatal_error(UNKNOWN_LOCATION, "gimlet plugin: cannot write %s: %m", output_path);
    lang_hooks.finish(); // writes the dependency file
    fflush(nullptr);
    _exit(0);
}

void open_stages(void * /*unused*/, void * /*unused*/)
{
    wanted.open(after, *unit, first_export);
}

// GCC asks about every pass that it comes to, also one that it then skips.
void before_pass(void *runs, void * /*unused*/)
{
    if (seen_error())
        return;
    wanted.come_to(current_pass, *static_cast<bool *>(runs));
    if (wanted.is_done())
        finish(nullptr, nullptr);
}

// The configure arguments are left out: relocating an installation rewrites them.
bool is_our_release(const plugin_gcc_version *host)
{
    return strcmp(host->basever, gcc_version.basever) == 0 &&
           strcmp(host->datestamp, gcc_version.datestamp) == 0 &&
           strcmp(host->devphase, gcc_version.devphase) == 0 &&
           strcmp(host->revision, gcc_version.revision) == 0;
}

gim::gim_language language()
{
    if (startswith(lang_hooks.name, "GNU Fortran"))
        return gim::LANGUAGE_FORTRAN;
    return startswith(lang_hooks.name, "GNU C++") ? gim::LANGUAGE_CXX : gim::LANGUAGE_C;
}

} // namespace

int plugin_init(plugin_name_args *plugin_info, plugin_gcc_version *version)
{
    if (!is_our_release(version)) {
        fprintf(stderr, "gimlet plugin: built for GCC %s, not %s\n", gcc_version.basever, version->basever);
        return 1;
    }
    // A command that compiles and links hands its plugins to the link-time optimiser too.
    if (strcmp(lang_hooks.name, "GNU GIMPLE") == 0)
        return 0;
    unit = new exporter;
    tables &out = unit->out;
    out.header.language = language();
    out.header.producer = out.string((std::string("GCC ") + version->basever).c_str());
    for (int i = 0; i < plugin_info->argc; i++) {
        if (strcmp(plugin_info->argv[i].key, "output") == 0)
            output_path = plugin_info->argv[i].value;
        else if (strcmp(plugin_info->argv[i].key, "after") == 0)
            after = plugin_info->argv[i].value;
        else if (strcmp(plugin_info->argv[i].key, "object") == 0)
            out.header.object = out.string(plugin_info->argv[i].value);
        else if (strcmp(plugin_info->argv[i].key, "embed") == 0)
            embed_folder = plugin_info->argv[i].value;
        else if (strcmp(plugin_info->argv[i].key, "scratch") == 0)
            scratch = plugin_info->argv[i].value;
    }
    exporter::start_reading(scratch);
    if (output_path)
        embed_folder = nullptr;
    out.header.directory = out.string(embed_folder ? embed_folder : getpwd());
    if (embed_folder) {
        embed::start(plugin_info->base_name);
    } else if (!output_path) {
        fprintf(stderr, "gimlet plugin: give -fplugin-arg-gimlet-output=FILE\n");
        return 1;
    }
    // Before any lowering, which would drop the handlers of a try whose body cannot throw.
    first_export = new export_pass;
    register_pass_info position = {first_export, "omplower", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_info->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    register_callback(plugin_info->base_name, after ? PLUGIN_FINISH_UNIT : PLUGIN_ALL_IPA_PASSES_START,
                      finish, nullptr);
    if (after) {
        register_callback(plugin_info->base_name, PLUGIN_START_UNIT, open_stages, nullptr);
        if (strcmp(after, "all") == 0)
            wanted.ask_for_remarks(std::string(output_path) + ".remarks");
        register_callback(plugin_info->base_name, PLUGIN_OVERRIDE_GATE, before_pass, nullptr);
    }
    if (language() == gim::LANGUAGE_CXX)
        register_callback(plugin_info->base_name, PLUGIN_PRE_GENERICIZE, note_throw_starts, nullptr);
    return 0;
}
