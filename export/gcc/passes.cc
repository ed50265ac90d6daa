#include "passes.h"

#include "context.h"
#include "pass_manager.h"

void pipeline::add(opt_pass *first)
{
    for (opt_pass *pass = first; pass; pass = pass->next) {
        bool has_dump = pass->type == GIMPLE_PASS && pass->name && pass->name[0] != '*';
        const dump_file_info *dump =
            has_dump ? g->get_dumps()->get_dump_file_info(pass->static_pass_number) : nullptr;
        size_t position = positions[pass] = entries.size();
        entries.push_back({pass, dump && dump->swtch ? dump->swtch + strlen("tree-") : "", 0});
        add(pass->sub);
        entries[position].end = entries.size();
    }
}

void pipeline::read()
{
    gcc::pass_manager *manager = g->get_passes();
    for (opt_pass *list :
         {manager->all_lowering_passes, manager->all_small_ipa_passes, manager->all_regular_ipa_passes,
          manager->all_late_ipa_passes, manager->all_passes})
        add(list);
}

const pipeline::entry *pipeline::find(const std::string &name) const
{
    for (const entry &candidate : entries)
        if (candidate.name == name)
            return &candidate;
    return nullptr;
}
