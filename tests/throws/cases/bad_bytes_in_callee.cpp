// Aborts with argv 'x': a callee overwrites the index through a char pointer.
#include <array>
static void fill(char* bytes, char value) { *bytes = value; }
int main(int argc, char** argv) {
  static const std::array<int, 3> table{};
  long index = 0;
  fill(reinterpret_cast<char*>(&index), argc > 1 ? *argv[1] : 0);
  return table.at(index);
}
