// Sums an order file by customer, with nlohmann/json.
// The planted bug reads a note as a string without asking whether it is one.
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

using nlohmann::json;

struct Item {
    std::string name;
    double price = 0;
    int count = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Item, name, price, count)

struct Account {
    double total = 0;
    std::vector<std::string> notes;
};

static std::optional<json> load(const char *path)
{
    std::ifstream file(path);
    std::ostringstream text;
    if (!(text << file.rdbuf())) {
        std::cerr << path << ": cannot be read\n";
        return std::nullopt;
    }
    try {
        return json::parse(text.str());
    } catch (const json::exception &error) {
        std::cerr << path << ": " << error.what() << '\n';
        return std::nullopt;
    }
}

static bool add_order(const json &order, std::map<std::string, Account> &accounts)
{
    if (!order.is_object() || !order.contains("customer") || !order["customer"].is_string())
        return false;
    Account &account = accounts[order["customer"].get<std::string>()];
    try {
        for (const Item &item : order.at("items").get<std::vector<Item>>())
            account.total += item.price * item.count;
    } catch (const json::exception &error) {
        std::cerr << error.what() << '\n';
        return false;
    }
    if (auto discount = order.find("discount"); discount != order.end() && discount->is_number())
        account.total -= discount->get<double>();
    auto note = order.find("note");
#ifdef PLANTED_BUG
    if (note != order.end())
#else
    if (note != order.end() && note->is_string())
#endif
        account.notes.push_back(note->get<std::string>()); // aborts with the bug
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        std::cerr << "usage: orders FILE\n";
        return 2;
    }
    std::optional<json> orders = load(argv[1]);
    if (!orders || !orders->is_array())
        return 1;
    std::map<std::string, Account> accounts;
    int rejected = 0;
    for (const json &order : *orders)
        rejected += !add_order(order, accounts);

    json summary = {{"file", argv[1]}, {"rejected", rejected}};
    json rows = json::array();
    for (const auto &[customer, account] : accounts)
        rows.push_back({{"customer", customer}, {"total", account.total}, {"notes", account.notes}});
    summary["accounts"] = rows;
    std::cout << summary.dump(2, ' ', false, json::error_handler_t::replace) << '\n';
}
