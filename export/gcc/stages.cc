#include <algorithm>
#include <fstream>

#include "stages.h"

#include "diagnostic-core.h"
#include "toplev.h"

namespace
{

// gimlet words the error: see src/project/exporters/stages.c.
[[noreturn]] void refuse(const std::string &reason)
{
    fprintf(stderr, "gimlet plugin: %s\n", reason.c_str());
    _exit(1);
}

} // namespace

void stages::open(const std::string &wanted, const exporter &blank, const opt_pass *first_export)
{
    passes.read();
    wants_all = wanted == "all";
    auto is_wanted = [&](const std::string &name) {
        return wants_all || ("," + wanted + ",").find("," + name + ",") != std::string::npos;
    };
    std::string known = GIM_FIRST_STAGE;
    if (is_wanted(GIM_FIRST_STAGE))
        list.push_back({nullptr, passes.positions[first_export], new exporter(blank), {}});
    for (const pipeline::entry &pass : passes.entries) {
        if (pass.name.empty())
            continue;
        known += " " + pass.name;
        // The clean-up that is the only member of "vect" must not get the credit for its work.
        bool is_only_member = &pass != passes.entries.data() && (&pass - 1)->pass->sub == pass.pass &&
                              !pass.pass->next && !(&pass - 1)->name.empty();
        if (!is_wanted(pass.name) || (wants_all && is_only_member))
            continue;
        list.push_back({&pass, pass.end, new exporter(blank), {}});
        tables &out = list.back().unit->out;
        out.header.stage = out.string(pass.name.c_str());
    }
    if (!wants_all && list.size() <= static_cast<size_t>(std::count(wanted.begin(), wanted.end(), ',')))
        refuse("the passes are: " + known);
    // A group of passes ends with its last member, and comes after it.
    std::sort(list.begin(), list.end(), [](const stage &a, const stage &b) {
        return a.end != b.end ? a.end < b.end : b.pass && (!a.pass || a.pass > b.pass);
    });
}

void stages::ask_for_remarks(const std::string &path)
{
    remarks_path = path;
    opt_info_switch_p(xstrdup(("loop-vec-optimized-missed=" + path).c_str()));
}

// GCC opens the file anew for each pass.
void stages::collect_remarks()
{
    if (remarks_path.empty() || !running)
        return;
    std::ifstream file(remarks_path);
    auto owner = std::find_if(list.begin(), list.end(),
                              [&](const stage &s) { return s.pass && s.pass->pass == running; });
    // The vectoriser of straight code complains of every call.
    bool tells_misses = owner != list.end() && !startswith(running->name, "slp");
    for (std::string line; owner != list.end() && std::getline(file, line);)
        if (line.find(": optimized: ") != std::string::npos ||
            (tells_misses && line.find(": missed: ") != std::string::npos))
            owner->remarks.push_back({running_function, line});
    remove(remarks_path.c_str());
    running = nullptr;
}

void stages::add_original(function *fun)
{
    for (size_t i = closed; i < list.size(); i++)
        if (list[i].pass && list[i].unit->out.header.language == gim::LANGUAGE_FORTRAN)
            list[i].unit->export_original(fun);
}

void stages::export_up_to(function *fun, size_t position)
{
    const cgraph_node *node = cgraph_node::get(fun->decl);
    size_t &next = next_stages[DECL_UID(fun->decl)];
    for (next = MAX(next, closed); next < list.size() && list[next].end <= position; next++)
        // A part that was split off did not exist at the early stages that do not call it. At the late ones
        // it is compiled before its callers.
        if (!node || !node->split_part || closed || symtab->state >= EXPANSION ||
            list[next].unit->mentions(fun->decl))
            list[next].unit->export_function(fun);
}

void stages::close(stage &finished)
{
    const pipeline::entry *pass = finished.pass;
    if (pass && !wants_all && !pass->has_run && !passes.is_enabled(*pass))
        refuse("this pass is off: " + pass->name);
    tables &out = finished.unit->out;
    finished.unit->export_symbols();
    finished.unit->export_inputs();
    uint64_t digest = out.digest_of_code();
    bool has_changed = std::exchange(last_digest, digest) != digest;
    for (const remark &said : finished.remarks)
        out.node(gim::OP_REMARK, 0, out.string(said.text.c_str()),
                 {out.node(gim::OP_OPAQUE, 0, out.string(said.function.c_str()))});
    if (!wants_all || has_changed || !finished.remarks.empty() || pass->name == "optimized")
        bytes += out.bytes();
    delete finished.unit;
}

void stages::close_up_to(size_t position)
{
    if (is_done() || list[closed].end > position)
        return;
    for (bool is_part : {false, true}) {
        cgraph_node *node = nullptr;
        FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
        if (node->split_part == is_part && node->get_fun())
            export_up_to(node->get_fun(), position);
    }
    for (; !is_done() && list[closed].end <= position; closed++)
        close(list[closed]);
}

void stages::come_to(const opt_pass *pass, bool runs)
{
    collect_remarks();
    auto position = passes.positions.find(pass);
    if (position == passes.positions.end())
        return;
    passes.entries[position->second].has_run |= runs;
    if (pass->type != GIMPLE_PASS && pass->type != RTL_PASS) {
        close_up_to(position->second);
        return;
    }
    export_up_to(cfun, position->second);
    if (runs && !remarks_path.empty() && pass->type == GIMPLE_PASS) {
        running = pass;
        tree name = DECL_ASSEMBLER_NAME_RAW(cfun->decl);
        running_function = identifier(name ? name : DECL_NAME(cfun->decl));
    }
}

void stages::close_all()
{
    collect_remarks();
    for (; !is_done(); closed++)
        close(list[closed]);
}

bool stages::is_done() const
{
    return closed == list.size();
}
