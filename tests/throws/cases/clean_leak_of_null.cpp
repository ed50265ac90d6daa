// Never aborts or leaks: the helper throws only when malloc gave null.
#include <cstdlib>
struct NoMemory {};
[[noreturn]] static void fail() { throw NoMemory(); }
static void* required(void* block) {
  if (__builtin_expect(nullptr == block, 0)) fail();
  return block;
}
static void* kept;
int main(int argc, char**) {
  try {
    kept = required(std::malloc(argc));
    std::free(kept);
  } catch (const NoMemory&) {
    return 1;
  }
}
