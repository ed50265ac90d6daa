#include "tables.h"

#include <cstring>
#include <xxhash.h>

id tables::string(const char *bytes, size_t length)
{
    if (length == 0)
        return 0;
    auto [entry, is_new] =
        string_ids.try_emplace(std::string(bytes, length), static_cast<id>(strings.size()));
    if (is_new) {
        strings.insert(strings.end(), bytes, bytes + length);
        strings.push_back('\0');
    }
    return entry->second;
}

id tables::string(const char *text)
{
    return text ? string(text, strlen(text)) : 0;
}

id tables::integer(id type, int64_t value)
{
    id &known = integer_nodes[value][type];
    if (!known)
        known = node(gim::OP_INTEGER, type, append(numbers, value));
    return known;
}

id tables::node(gim::gim_op op, id type, id ref, const ids &children)
{
    id first = children.empty() ? 0 : static_cast<id>(operands.size());
    operands.insert(operands.end(), children.begin(), children.end());
    return append(nodes,
                  {static_cast<uint16_t>(op), 0, type, 0, ref, first, static_cast<id>(children.size())});
}

uint64_t tables::digest_of_code() const
{
    // Strings are left out: the stage's name is among them, and shifts their ids.
    uint64_t digest = XXH3_64bits(operands.data(), operands.size() * sizeof operands[0]);
    digest = XXH3_64bits_withSeed(numbers.data(), numbers.size() * sizeof numbers[0], digest);
    for (gim::gim_node node : nodes) {
        if (node.op == gim::OP_REAL || node.op == gim::OP_STRING || node.op == gim::OP_INTERNAL ||
            node.op == gim::OP_OPAQUE || node.op == gim::OP_OPAQUE_STATEMENT) {
            const char *text = &strings[std::exchange(node.ref, 0)];
            digest = XXH3_64bits_withSeed(text, strlen(text), digest);
        }
        digest = XXH3_64bits_withSeed(&node, sizeof node, digest);
    }
    return digest;
}

template <typename T> static void append_padded(std::string &bytes, const T *records, size_t count)
{
    bytes.append(reinterpret_cast<const char *>(records), count * sizeof(T));
    bytes.append(-bytes.size() % 8, '\0');
}

template <typename T>
static void append_optional(std::string &bytes, gim::gim_table table, const std::vector<T> &records)
{
    gim::gim_table_header before = {table, static_cast<uint32_t>(records.size()), records.size() * sizeof(T)};
    append_padded(bytes, &before, 1);
    append_padded(bytes, records.data(), records.size());
}

std::string tables::bytes()
{
    std::string bytes(sizeof header, '\0');
#define X(name, field, type)                                                                                 \
    header.counts[gim::TABLE_##name] = static_cast<uint32_t>((field).size());                                \
    append_padded(bytes, (field).data(), (field).size());
    GIM_CORE_TABLES(X)
#undef X
    append_padded(bytes, &contents, 1);
#define X(name, field, type) append_optional(bytes, gim::TABLE_##name, field);
    GIM_OPTIONAL_TABLES(X)
#undef X
    memcpy(header.magic, GIM_MAGIC, sizeof header.magic); // NOLINT(bugprone-not-null-terminated-result)
    header.version = gim::GIM_VERSION;
    header.size = bytes.size();
    memcpy(bytes.data(), &header, sizeof header);
    size_t summed = offsetof(gim::gim_header, language);
    header.checksum = XXH3_64bits(bytes.data() + summed, bytes.size() - summed);
    memcpy(bytes.data(), &header, sizeof header);
    return bytes;
}
