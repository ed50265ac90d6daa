// Aborts on an argument that is not UTF-8. Twin of ok_json_dump.cpp.
#include <cstdio>
#include <nlohmann/json.hpp>
int main(int, char** argv) {
  nlohmann::json event;
  event["label"] = argv[1] ? argv[1] : "none";
  std::puts(event.dump().c_str());
}
