// GCC's pipeline as one sequence, so that "after a pass" also has a meaning where that pass is skipped.
#ifndef GIMLET_EXPORT_PASSES_H
#define GIMLET_EXPORT_PASSES_H

#include "exporter.h"

#include "tree-pass.h"

struct pipeline {
    struct entry {
        opt_pass *pass;
        std::string name; // of its dump, such as "ccp2"; empty if it has none or does not work on GIMPLE
        size_t end;       // the position after its last sub-pass
        bool has_run;
    };

    std::vector<entry> entries;
    std::unordered_map<const opt_pass *, size_t> positions;

    void read();
    // Whether the options let it run on a function that gives it something to do.
    bool is_enabled(const entry &wanted) const;

private:
    void add(opt_pass *first);
};

#endif
