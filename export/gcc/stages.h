// The units of one compilation, one for each point of the pipeline that was asked for. GCC takes one function
// through many passes before it starts on the next, so they are all filled side by side.
#ifndef GIMLET_EXPORT_STAGES_H
#define GIMLET_EXPORT_STAGES_H

#include "passes.h"

struct stages {
    // `wanted` is "all", or names with commas between them. Each unit starts as a copy of `blank`.
    void open(const std::string &wanted, const exporter &blank, const opt_pass *first_export);
    // Has GCC write its optimisation remarks to a file, from which each pass's are collected.
    void ask_for_remarks(const std::string &path);
    void add_original(function *fun);
    void come_to(const opt_pass *pass, bool runs);
    void close_all();
    bool is_done() const;

    std::string bytes; // of the finished units

private:
    struct remark {
        std::string function, text;
    };
    struct stage {
        const pipeline::entry *pass; // null before the first one
        size_t end;                  // a function is exported when it first comes this far
        exporter *unit;
        std::vector<remark> remarks;
    };

    pipeline passes;
    std::vector<stage> list; // by `end`
    size_t closed = 0;
    std::unordered_map<unsigned, size_t> next_stages; // by a function's UID
    bool wants_all = false;
    uint64_t last_digest = 0;
    std::string remarks_path, running_function;
    const opt_pass *running = nullptr;

    void export_up_to(function *fun, size_t position);
    void collect_remarks();
    void close_up_to(size_t position);
    void close(stage &finished);
};

#endif
