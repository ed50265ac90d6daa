// Aborts with argv 'x': strncpy, in a lambda, overwrites the index.
#include <array>
#include <cstring>
int main(int argc, char** argv) {
  static const std::array<int, 3> table{};
  long index = 0;
  [&] { std::strncpy(reinterpret_cast<char*>(&index), argc > 1 ? argv[1] : "", 1); }();
  return table.at(index);
}
