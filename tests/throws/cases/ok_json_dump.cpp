// Never aborts: dump() is told to replace what is not UTF-8.
#include <cstdio>
#include <nlohmann/json.hpp>
int main(int, char** argv) {
  nlohmann::json event;
  event["label"] = argv[1] ? argv[1] : "none";
  std::puts(event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
}
