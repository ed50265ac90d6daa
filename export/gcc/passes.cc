#include "passes.h"

#include "context.h"
#include "except.h"
#include "pass_manager.h"

void pipeline::add(opt_pass *first)
{
    for (opt_pass *pass = first; pass; pass = pass->next) {
        bool has_dump = pass->type == GIMPLE_PASS && pass->name && pass->name[0] != '*';
        const dump_file_info *dump =
            has_dump ? g->get_dumps()->get_dump_file_info(pass->static_pass_number) : nullptr;
        size_t position = positions[pass] = entries.size();
        entries.push_back({pass, dump && dump->swtch ? dump->swtch + strlen("tree-") : "", 0, false});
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

// Asks the gates about a made-up function, as -fdump-passes does. That one counts as having loops.
bool pipeline::is_enabled(const entry &wanted) const
{
    push_dummy_function(true);
    cgraph_node *node = cgraph_node::get_create(current_function_decl);
    cfun->stdarg = cfun->calls_setjmp = true;
    gen_eh_region_cleanup(nullptr);
    bool is_on = true;
    for (const entry *around = entries.data(); around <= &wanted; around++)
        if (around->end >= wanted.end && around->pass->type == GIMPLE_PASS && around->name != "no_loop")
            is_on = is_on && around->pass->gate(cfun);
    node->remove();
    pop_dummy_function();
    return is_on;
}
