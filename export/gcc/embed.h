// Stores the unit in the object of a real compilation.
// Exporting mangles names and makes type_info objects, which would show in the generated code. So a forked
// twin of the compiler exports, and the compiler itself only copies the twin's bytes to the assembler.
#ifndef GIMLET_EXPORT_EMBED_H
#define GIMLET_EXPORT_EMBED_H

#include <string>

namespace embed
{

void start(const char *plugin_name);
// The first call makes the twin, and in the compiler waits for its end.
bool is_twin();
[[noreturn]] void end_twin(const std::string &unit);
// Call it in the compiler, before the first pass over the whole unit.
void keep_through_lto();

} // namespace embed

#endif
