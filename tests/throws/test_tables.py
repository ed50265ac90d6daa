"""Globals that code builds and then leaves alone, and values that the whole program lists."""

from twins import check_twins

HEADERS = ("array", "map", "set", "string", "vector")
TABLES = {
    "text_keys": """
        const std::map<std::string, int> table = {{"a", 1}, {"b", 2}};
        int run(int n) { return table.at(n ? "a" : [["b"|||"c"]]); }""",
    "enum_keys": """
        enum Kind { A, B, C };
        const std::map<Kind, const char *> table = {{A, "a"}, {B, "b"}, [[{C, "c"}|||]]};
        int run(int n) { return *table.at(n == 1 ? A : n == 2 ? B : C); }""",
    "local": """
        int run(int n) { static const std::vector<int> table{1, 2, 3}; return table.at(n % [[3u|||4u]]); }""",
    "local_in_loop": """
        int run(int n) { int sum = 0;
            for (int i = 0; i < n; i++) { static const std::string digits = "0123[[4567|||]]";
                sum += digits.at(i & 7); }
            return sum; }""",
    "local_from_argument": """
        int run(int n) { static const std::vector<int> table(n ? 3 : [[2|||1]]); return table.at(1); }""",
    "returned": """
        const std::set<int> &known() { static const std::set<int> table{1, 2}; return table; }
        int run(int n) { if (!known().count([[2|||3]])) throw Failure(); return n; }""",
    "never_written": """
        std::vector<int> table{1, 2, 3};
        int run(int n) { if (n == 3) [[table[0] = 9|||table.clear()]]; return table.at(2); }""",
    "written_by_reference": """
        std::map<int, int> table{{1, 2}};
        void use([[const|||]] std::map<int, int> &m) { [[m.count(1)|||m.erase(1)]]; }
        int run(int n) { if (n == 3) use(table); return table.at(1); }""",
    "items": """
        [[const|||]] std::vector<int> order{2, 0, 1};
        int run(int n) { [[|||order[0] = n;]] return std::array<int, 3>{}.at(order[0]); }""",
    "characters": """
        const std::string port = [["80"|||"http"]];
        int run(int) { return std::stoi(port); }""",
    "changed_characters": """
        [[const|||]] std::string port = "80";
        int run(int n) { [[|||if (n) port[0] = 'x';]] return std::stoi(port); }""",
    "strings": """
        const std::string names[] = {"one", "three", [["two"|||"x"]]};
        int run(int n) { return names[n % 3u].at(2); }""",
    "record": """
        struct Limits { int width; std::string unit; };
        const Limits limits{[[2|||3]], "px"};
        int run(int) { return limits.unit.substr(limits.width).size(); }""",
    "lambda": """
        const auto table = [] { std::map<char, int> m; m['a'] = 1; [[m['b'] = 2;|||]] return m; }();
        int run(int) { return table.at('b'); }""",
    "from_another": """
        const std::string prefix = "--";
        const std::string option = prefix + [["all"|||""]];
        int run(int) { return option.at(4); }""",
    "inline_variable": """
        inline const std::vector<int> table{1, [[2|||]]};
        int run(int) { return table.at(1); }""",
    "filled_later": """
        std::map<int, int> table{{1, 1}, {2, 2}};
        int removed = table.erase([[3|||2]]);
        int run(int) { return table.at(2); }""",
    "mutable_member": """
        struct Cache { mutable std::vector<int> seen{1}; void drop() const { [[|||seen.clear();]] } };
        const Cache cache;
        int run(int n) { if (n) cache.drop(); return cache.seen.at(0); }""",
    "used_before_built": """
        extern const std::map<int, int> table;
        int look() { return table.at(1); }
        [[|||int early = CHOSEN ? look() : 0;]]
        const std::map<int, int> table{{1, 1}};
        int run(int) { return look(); }""",
    "used_before_built_by_pointer": """
        extern const std::vector<int> table;
        int look(short) { return table.at(0); }
        int (*volatile pointer)(short) = [[nullptr|||look]];
        [[|||int early = CHOSEN ? pointer(0) : 0;]]
        const std::vector<int> table{1};
        int run(int) { return table.at(0) [[|||* 0]]; }""",
    "used_while_built": """
        struct Row { std::vector<int> cells; int first;
            Row() { [[cells.push_back(1);|||]] first = cells.at(0); cells.push_back(2); } };
        int run(int) { static const Row row; return row.first + row.cells.at(0); }""",
    "holes": """
        enum Kind { A = 1, B = 4, C = 9 };
        struct Node { Kind kind; int weight() const {
            switch (kind) { case A: case C: return 1; [[case B: return 2;|||]]
                default: throw Failure(); } } };
        std::vector<Node *> nodes;
        int run(int n) { nodes.push_back(new Node{n == 1 ? A : n == 2 ? B : C});
            return nodes[n / 2]->weight(); }""",
    "literals": """
        const char *port = "80";
        int run(int n) { if (n == 2) port = [["443"|||"https"]]; return std::stoi(port); }""",
}


def test_tables(gimlet, write):
    check_twins(gimlet, write, HEADERS, TABLES)


def test_initialisers_without_guards_or_out_of_order(gimlet, write):
    scenarios = {
        "unguarded": """
            int run(int n) { static const std::vector<int> table{1};
                if (!table.empty() && n == [[n + 1|||1]]) throw Failure(); return 0; }""",
        "priority": """
            extern const std::vector<int> first;
            const int count = first.size();
            const std::vector<int> first __attribute__((init_priority(200))) = {1};
            int run(int n) { if (count && n == [[n + 1|||1]]) throw Failure(); return 0; }""",
    }
    check_twins(gimlet, write, ["vector"], scenarios, ["-std=c++17", "-fno-threadsafe-statics"])
