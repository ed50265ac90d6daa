// The tables of the unit being written. Nothing here knows GCC.
#ifndef GIMLET_EXPORT_TABLES_H
#define GIMLET_EXPORT_TABLES_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

// GCC's headers use some of the same names.
namespace gim
{
#include "graph/format.h"
}

using id = uint32_t;
using ids = std::vector<id>;

struct tables {
    gim::gim_header header{};
    std::vector<char> strings = {'\0'};
    std::vector<int64_t> numbers = {0};
    std::vector<gim::gim_location> locations = {{}};
    std::vector<gim::gim_type> types = {{}};
    std::vector<gim::gim_member> members = {{}};
    std::vector<gim::gim_decl> decls = {{}};
    std::vector<gim::gim_node> nodes = {{}};
    ids operands = {0};
    gim::gim_contents contents{};
    std::vector<gim::gim_input> inputs = {{}};
    ids inline_namespaces = {0};

    id string(const char *bytes, size_t length);
    id string(const char *text);
    id integer(id type, int64_t value);
    id node(gim::gim_op op, id type, id ref, const ids &children = {});
    std::string bytes();
    // Equal for the same code at two stages.
    uint64_t digest_of_code() const;

private:
    std::unordered_map<std::string, id> string_ids;
    std::unordered_map<int64_t, std::unordered_map<id, id>> integer_nodes;
};

template <typename T> id append(std::vector<T> &table, const T &entry)
{
    table.push_back(entry);
    return static_cast<id>(table.size() - 1);
}

#endif
