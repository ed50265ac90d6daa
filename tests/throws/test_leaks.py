"""leak-on-throw. A line that ends in `// leak` is reported, and no other."""

PRELUDE = """
    #include <algorithm>
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <functional>
    #include <map>
    #include <memory>
    #include <string>
    #include <vector>
    int choose() noexcept;
    inline void risk() { if (choose()) throw 1; }
    """


def leaks_of(report):
    return [finding for finding in report["findings"] if finding["rule"] == "leak-on-throw"]


def check(gimlet, write, source, *options):
    """Without a `main`, the source is a library, so every exception may be handled."""
    lines = write("a.cpp", PRELUDE + source).read_text().splitlines()
    leaks = leaks_of(gimlet.json("throws", *options, "a.cpp", "--", "-std=c++17", "-w"))
    marked = {number for number, text in enumerate(lines, 1) if text.endswith("// leak")}
    found = {leak["line"] for leak in leaks}
    assert not [lines[number - 1] for number in sorted(found - marked)], "extra"
    assert not [lines[number - 1] for number in sorted(marked - found)], "missed"
    assert len(leaks) == len(marked)
    return leaks


def test_kinds_of_resource(gimlet, write):
    check(gimlet, write, """
    struct Base { virtual ~Base() {} virtual void run() { risk(); } };
    struct Other { virtual ~Other() {} };
    struct Derived : Other, Base { std::string name; std::map<int, int> table; };
    void a() { int *p = new int; risk(); delete p; } // leak
    void b(int n) { auto *p = new std::string[n]; risk(); delete[] p; } // leak
    void c() { void *p = malloc(4); if (!p) return; risk(); free(p); } // leak
    void d() { char *p = strdup("x"); std::string s(p); risk(); free(p); } // leak
    void e() { FILE *f = fopen("x", "r"); if (!f) throw 2; fgetc(f); risk(); fclose(f); } // leak
    void f() { FILE *f = popen("x", "r"); if (fgetc(f) < 0) throw 2; pclose(f); } // leak
    void g() { Base *p = new Derived; p->run(); delete p; } // leak
    void h() { int *p = new (std::nothrow) int; risk(); delete p; } // leak
    void i() { void *p; if (posix_memalign(&p, 16, 16)) throw 2; risk(); free(p); } // leak
    void j(void *p) { p = realloc(p, 8); risk(); free(p); } // leak
    void k() { FILE *f = fopen("x", "r"); if (!f) throw 2; fclose(f); risk(); }
    void l() { int *p = new int; risk(); *p = 1; }
    void m(void *room) { Derived *p = new (room) Derived; risk(); p->~Derived(); }
    void n(int n) { int *p = new int[n]; // leak
                    std::fill(p, p + n, 1); std::sort(p, p + n); risk(); delete[] p; }
    void o(std::vector<int> &v) { int *p = new int; *p = v.at(3); delete p; } // leak
    void p(std::vector<int> &v) { int *p = new int; v.push_back(*p); delete p; }
    """)


def test_handlers(gimlet, write):
    check(gimlet, write, """
    void a() { int *p = new int; try { risk(); } catch (...) { delete p; throw; } delete p; }
    void b() { int *p = new int; try { risk(); delete p; } catch (int) {} } // leak
    void c() { int *p = new int; try { risk(); } catch (int) {} delete p; }
    void d() { int *p = new int; try { risk(); } catch (char) { delete p; throw; } delete p; } // leak
    int e() { int *p = new int; try { risk(); } catch (int) { return 1; } delete p; return 0; } // leak
    void f() { int *p = nullptr; try { p = new int; risk(); } catch (...) { delete p; throw; } delete p; }
    void g() { for (;;) try { int *p = new int; risk(); delete p; } catch (int) {} } // leak
    void h() { int *p = new int; try { risk(); } catch (int) { exit(1); } delete p; }
    void i() noexcept { int *p = new int; risk(); delete p; }
    void j() { int *p = new int; try { risk(); } catch (int) {} if (choose()) return; delete p; }
    void k() { int *p = new int; bool ok = true; try { risk(); } catch (int) { ok = false; delete p; }
               if (ok) delete p; }
    void l(int n) { char small[8], *p = n > 8 ? new char[n] : small;
                    try { risk(); } catch (...) { if (p != small) delete[] p; throw; }
                    if (p != small) delete[] p; }
    void m(bool own, int *p) { if (own) p = new int;
                               try { risk(); } catch (...) { if (own) delete p; throw; } if (own) delete p; }
    void n() { int *p = new int, *q = p; try { risk(); } catch (...) { delete q; throw; } delete p; }
    void o(int n) { int *rows[9]; int i = 0;
                    try { for (; i < n; i++) { rows[i] = new int; risk(); } }
                    catch (...) { while (i >= 0) delete rows[i--]; throw; } while (i--) delete rows[i]; }
    """)


def test_owners_and_guards(gimlet, write):
    check(gimlet, write, """
    template <class F> struct Guard { F run; bool armed = true; Guard(F f) : run(std::move(f)) {}
                                      ~Guard() { if (armed) run(); } };
    template <class F> Guard<F> guard(F f) { return Guard<F>(f); }
    struct Defer { std::function<void()> run; ~Defer() { run(); } };
    struct Closer { FILE *file; ~Closer() { if (file) fclose(file); } };
    struct Counted { int count = 1; void drop() { if (!--count) delete this; } };
    struct Reference { Counted *to; ~Reference() { to->drop(); } };
    int *global;
    void a() { std::unique_ptr<int> p(new int); risk(); }
    void b() { std::shared_ptr<int> p(new int); risk(); }
    void c() { int *p = new int; risk(); std::unique_ptr<int> owner(p); } // leak
    void d() { int *p = new int; auto g = guard([&] { delete p; }); risk(); }
    void e() { int *p = nullptr; auto g = guard([&] { delete p; }); p = new int; risk(); }
    int *f() { int *p = new int; auto g = guard([p] { delete p; }); risk(); g.armed = false; return p; }
    int *g() { int *p = new int; // leak
               auto g = guard([p] { delete p; }); g.armed = false; risk(); return p; }
    void h() { int *p = new int; Defer d{[&] { delete p; }}; risk(); }
    void i() { Closer c{fopen("x", "r")}; risk(); }
    void j() { std::unique_ptr<FILE, int (*)(FILE *)> f(fopen("x", "r"), fclose);
               risk(); fclose(f.release()); }
    void k(std::vector<int *> &v) { int *p = new int; v.push_back(p); risk(); }
    void l(std::vector<int *> &v) { int *p = new int; risk(); v.push_back(p); } // leak
    void m(std::map<int, int *> &m) { int *p = new int; risk(); m[1] = p; } // leak
    void n() { global = new int; risk(); delete global; }
    void o(int **out) { *out = new int; risk(); }
    void p() { Reference r{new Counted}; risk(); }
    void q() { std::unique_ptr<int> u(new int); int *p = u.release(); risk(); delete p; } // leak
    int *r() { std::unique_ptr<int> u; u.reset(new int); risk(); return u.release(); }
    void s(std::vector<std::unique_ptr<int>> &v) { v.emplace_back(new int); risk(); }
    void t() { int *p = new int; auto use = [&] { *p = 1; risk(); }; use(); delete p; } // leak
    void u() { int *p = new int; bool done = false; auto g = guard([&] { if (!done) delete p; });
               risk(); done = true; global = p; }
    std::unique_ptr<int> v() { return std::unique_ptr<int>(new int); }
    void w() { auto p = v(); risk(); auto q = std::move(p); risk(); }
    """)


def test_constructors(gimlet, write):
    check(gimlet, write, """
    struct A { int *p; A(); ~A() { delete p; } };
    A::A() : p(new int) { risk(); } // leak
    struct B { int *p; B() : p(new int) {} B(int); ~B() { delete p; } };
    B::B(int) : B() { risk(); }
    struct C { std::unique_ptr<int> p; C(); };
    C::C() : p(new int) { risk(); }
    struct D { int *p; std::string name; D(); ~D() { delete p; } };
    D::D() : p(new int) { try { risk(); } catch (...) { delete p; throw; } }
    struct E { int *p; E(); ~E() { delete p; }
               void fill() { p = new int; } }; // leak
    E::E() { fill(); risk(); }
    struct Owner { int *p = nullptr; ~Owner() { delete p; } };
    struct F : Owner { F(); void set(); };
    F::F() { p = new int; risk(); }
    void F::set() { p = new int; risk(); }
    struct Risky { Risky() { risk(); } };
    struct G { int *p; Risky risky; G(); ~G() { delete p; } };
    G::G() : p(new int) {} // leak
    void a() { delete new Risky; delete[] new Risky[3]; }
    void b() { B b; risk(); F f; f.set(); risk(); }
    void c() {
        Risky *first = new Risky; // leak
        Risky *second = new Risky;
        delete first; delete second;
    }
    """)


def test_callees(gimlet, write):
    check(gimlet, write, """
    int *kept;
    void unseen(int *) noexcept;
    static int *make() { return new int; } // leak
    static int *make_safe() { return new int; }
    static void make_into(int *&out) { out = new int; } // leak
    struct Buffer { char *bytes; int size; };
    static Buffer make_buffer() { return {(char *)malloc(4), 4}; } // leak
    static void use(int *p) { *p = 1; risk(); }
    static void drop(int *p) { delete p; }
    static void drop_first(int *p) { delete p; risk(); }
    static void drop_last(int *p) { risk(); delete p; }
    static void keep_first(int *p) { kept = p; risk(); }
    static void swallow(int *p) { try { risk(); delete p; } catch (int) {} }
    static void recurse(int *p, int n) { if (n) recurse(p, n - 1); else risk(); }
    void a() { int *p = make(); risk(); drop(p); }
    void b() { std::unique_ptr<int> p(make_safe()); risk(); }
    void c() { int *p; make_into(p); risk(); delete p; }
    void d() { Buffer b = make_buffer(); risk(); free(b.bytes); }
    void e() { int *p = new int; use(p); drop(p); } // leak
    void f() { drop_first(new int); }
    void g() { drop_last(new int); } // leak
    void h() { keep_first(new int); risk(); }
    void i() { swallow(new int); } // leak
    void j() { int *p = new int; try { use(p); } catch (...) { drop(p); throw; } drop(p); }
    void k() { int *p = new int; unseen(p); risk(); }
    void l() { int *p = new int; unseen(p); risk(); delete p; } // leak
    void m() { int *p = new int; risk(); unseen(p); } // leak
    void n() { int *p = new int; recurse(p, choose()); delete p; } // leak
    """)


def test_an_exception_that_always_aborts_loses_nothing(gimlet, write):
    check(gimlet, write, """
    void handled() { int *p = new int; risk(); delete p; } // leak
    void fatal() { int *p = new int; risk(); delete p; }
    void unused() { int *p = new int; risk(); delete p; }
    int main() { try { handled(); } catch (int) {} fatal(); }
    """)


def test_the_path_names_allocation_call_throw_and_loss(gimlet, write):
    write("a.cpp", """
        static int *make() { return new int; }
        void fail(int n) { if (n > 1) throw n; }
        int main(int n, char **) {
            int *p = make();
            try { fail(n); delete p; }
            catch (int) {}
        }
        """)
    write("b.cpp", "int main() {}")
    [leak] = leaks_of(gimlet.json("throws", "a.cpp", "b.cpp"))
    assert leak["message"] == "the block from 'new' leaks when 'int' is thrown"
    assert [step["line"] - leak["line"] for step in leak["path"]] == [2, 0, 3, 4, 5]


def test_a_virtual_call_goes_to_the_class_that_was_made(gimlet, write):
    check(gimlet, write, """
    struct Base { virtual ~Base() {} virtual void run() { risk(); } void start() { run(); } };
    struct Quiet : Base { void run() override {} };
    struct Heir : Base {};
    int main() {
        try { Base *p = new Quiet; p->run(); p->start(); delete p; } catch (int) {}
        try { Base *p = new Heir; p->start(); delete p; } catch (int) {} // leak
    }
    """)


def test_everyday_shapes(gimlet, write):
    check(gimlet, write, """
    struct Node { Node *next = nullptr; std::string name; std::vector<int> items; void load() { risk(); } };
    struct List { Node *head = nullptr; void add(); void add_early(); bool adopt(Node *); };
    void List::add() { Node *n = new Node; n->name = "x"; n->load(); n->next = head; head = n; } // leak
    void List::add_early() { Node *n = new Node; n->next = head; head = n; n->load(); }
    bool List::adopt(Node *n) { if (choose()) return false; head = n; return true; }
    void a(List &l) { Node *n = new Node; if (!l.adopt(n)) delete n; risk(); }
    void b(List &l) { Node *n = new Node; if (!l.adopt(n)) { risk(); delete n; } } // leak
    void c(std::map<int, Node *> &m) { Node *n = new Node; m.insert({1, n}); risk(); }
    struct Array { int *data; int size; void grow(); void assign(const Array &); ~Array(); };
    void Array::grow() { int *bigger = new int[2 * size]; // leak
                         for (int i = 0; i < size; i++) { risk(); bigger[i] = data[i]; }
                         delete[] data; data = bigger; }
    void Array::assign(const Array &other) { int *copy = new int[other.size]; std::swap(copy, data);
                                             delete[] copy; risk(); }
    struct Pair { int *first, *second; Pair(); ~Pair() { delete first; delete second; } };
    Pair::Pair() : first(nullptr), second(nullptr) {
        try { first = new int; risk(); second = new int; risk(); }
        catch (...) { delete first; delete second; throw; } }
    struct Log { FILE *file; char *line; Log(const char *); ~Log() { fclose(file); free(line); } };
    Log::Log(const char *name) {
        line = (char *)malloc(80); // leak
        file = fopen(name, "w");
        if (file == nullptr) throw 2;
    }
    int d(const char *text) { char *copy = strdup(text); // leak
                              int n = std::stoi(copy); free(copy); return n; }
    std::string e(FILE *in) { char *line = new char[80]; fgets(line, 80, in); std::string s = line;
                              delete[] line; risk(); return s; }
    void f(const char *name) { FILE *in = name ? fopen(name, "r") : stdin;
                               try { risk(); } catch (...) { if (in != stdin) fclose(in); throw; }
                               if (in != stdin) fclose(in); }
    struct Sink { std::unique_ptr<Node> node; Sink(Node *n) : node(n) { risk(); } };
    void g() { Sink sink(new Node); }
    void take(std::unique_ptr<Node> n) { n->load(); }
    void h() { take(std::unique_ptr<Node>(new Node)); risk(); }
    void i() { std::shared_ptr<FILE> f(fopen("x", "r"), fclose); risk(); }
    struct Carrier { int *data; };
    void j() { int *p = new int; if (choose()) throw Carrier{p}; delete p; }
    template <class T> struct Scoped { T *p; explicit Scoped(T *q = nullptr) : p(q) {} ~Scoped() { delete p; }
                                       T *release() { T *q = p; p = nullptr; return q; } };
    Node *k() { Scoped<Node> s(new Node); s.p->load(); return s.release(); }
    void l() { Scoped<Node> s; s.p = new Node; risk(); }
    void m() { int *p = new int; std::exception_ptr error;
               try { risk(); } catch (...) { error = std::current_exception(); }
               delete p; if (error) std::rethrow_exception(error); }
    void n() { void *p = malloc(4); if (!p || choose()) { free(p); throw 2; } free(p); }
    void o() { FILE *f = fopen("x", "r"); // leak
               try { risk(); } catch (int) { printf("failed"); throw 'c'; } fclose(f); }
    void note(const Node *) noexcept;
    void p() { Node *n = new Node; try { risk(); } catch (int) { note(n); throw; } delete n; } // leak
    std::pair<int *, int> q() { int *p = new int; risk(); return std::make_pair(p, 1); } // leak
    void r(std::vector<Node *> &v) { for (int i = 0; i < 3; i++) { v.push_back(new Node); risk(); } }
    struct Grid { int **rows; Grid(int); };
    Grid::Grid(int n) { rows = new int *[n]; // leak
                        for (int i = 0; i < n; i++) { risk(); rows[i] = nullptr; } }
    """)


def test_less_common_shapes(gimlet, write):
    check(gimlet, write, """
    void a() { void *p = malloc(4); // leak
               void *q = realloc(p, 8); if (!q) throw 2; free(q); }
    void b() { void *p = malloc(4), *q = realloc(p, 8); if (!q) { free(p); throw 2; } free(q); }
    struct Text { char *bytes; std::string name; };
    static Text named() { Text text; text.bytes = strdup("x"); return text; } // leak
    void c() { Text text = named(); risk(); free(text.bytes); }
    struct Blob { char *bytes = nullptr; Blob() = default; ~Blob() { free(bytes); }
                  Blob(Blob &&from) : bytes(from.bytes) { from.bytes = nullptr; } };
    static Blob filled() { Blob blob; blob.bytes = strdup("x"); risk(); return blob; }
    void d(std::vector<Blob> &v) { Blob blob = filled(); risk(); v.push_back(std::move(blob)); risk(); }
    void each(const std::function<void()> &visit) { visit(); }
    void e() { int *p = new int; each([p] { *p = 1; risk(); }); delete p; } // leak
    void f() { int *p = new int; // leak
               switch (choose()) { case 1: risk(); break; case 2: goto out; } *p = 1; out: delete p; }
    struct Root { virtual ~Root() {} };
    struct Leaf : virtual Root { char *a = new char[4];
                                 Leaf(); ~Leaf() { delete[] a; } };
    Leaf::Leaf() { risk(); } // leak
    struct Copy { int *p; Copy &operator=(const Copy &); };
    Copy &Copy::operator=(const Copy &) { int *q = new int; // leak
                                          risk(); delete p; p = q; return *this; }
    struct Child { void *parent; };
    struct Parent { std::vector<Child> children; Parent() { children.push_back({this}); } };
    void g() { Parent *p = new Parent; risk(); delete p; } // leak
    void h() { char *p = new char[9]; // leak
               for (char *at = p; at != p + 9; at++) { risk(); *at = 0; } delete[] p; }
    void i() { std::unique_ptr<char, void (*)(void *)> p((char *)malloc(4), free); risk(); }
    void j() { std::unique_ptr<int[]> p(new int[3]); risk(); static int *once = new int; risk(); }
    void k() { int *p = new int; std::shared_ptr<void> end(nullptr, [p](void *) { delete p; }); risk(); }
    void l() { int *p = nullptr;
               try { for (int n = 0; n < 3; n++) { p = new int; risk(); delete p; p = nullptr; } }
               catch (int) { delete p; } }
    void m() { while (choose()) { int *p = new int; // leak
                                  try { risk(); } catch (int) { continue; } delete p; } }
    struct Session { FILE *file; bool is_open = false; ~Session() { if (is_open) fclose(file); }
                     void open() { file = fopen("x", "r"); is_open = file != nullptr; } };
    void n() { Session s; s.open(); risk(); }
    struct Sized { int *p; int size; Sized(int n) : p(n ? new int[n] : nullptr), size(n) {}
                   ~Sized() { if (size) delete[] p; } };
    void o(int n) { Sized s(n); risk(); }
    struct Options { int verbose; char *buffer; };
    void parse(int *) noexcept;
    void p() { Options o; parse(&o.verbose);
               o.buffer = new char[4]; risk(); delete[] o.buffer; } // leak
    void q(std::vector<std::shared_ptr<int>> &v) { int *p = new int; // leak
                                                   risk(); v.push_back(std::shared_ptr<int>(p)); }
    void r(std::map<std::string, std::unique_ptr<int>> &m) { int *p = new int; m["a"].reset(p); risk(); }
    void s() { char *p; size_t n = 0; p = (char *)malloc(4); // leak
               getline(&p, &n, stdin); risk(); free(p); }
    """)


def test_a_smart_pointer_is_followed_to_its_release(gimlet, write):
    check(gimlet, write, """
    static std::unique_ptr<int> make() { return std::unique_ptr<int>(new int); } // leak
    static std::unique_ptr<int> pass_on() { auto p = make(); risk(); return p; }
    void a() { int *p = pass_on().release(); risk(); delete p; }
    struct Box { std::string name; std::unique_ptr<int> item;
                 void fill() { item.reset(new int); } // leak
                 void refill() { fill(); name = "x"; risk(); } };
    void b() { Box box; box.refill(); int *p = box.item.release(); risk(); delete p; }
    struct Mixed { std::unique_ptr<int> owned; int *raw; std::map<int, int> table;
                   void fill() { raw = new int; } // leak
                   void fill_owned() { owned.reset(new int); } };
    void c() { Mixed m; m.fill_owned(); m.fill(); m.table.at(1); delete m.raw; }
    struct Armed { std::vector<int> items; int *p; bool armed = true; ~Armed() { if (armed) delete p; } };
    void d() { Armed g; g.p = new int; g.items.push_back(1); risk(); }
    """)


def spent(report):
    return {(budget["function"].split("(")[0], budget["budget"]) for budget in report["budgets"]}


def test_running_out_of_a_budget_is_reported_and_claims_no_leak(gimlet, write):
    """None of these leaks, and each needs more than one budget allows to see that."""
    chain = "".join(f"void pass{i}(int *p) {{ pass{i + 1}(p); }}\n" for i in reversed(range(25)))
    flags = "".join(f"bool f{i} = false; if (choose()) f{i} = true; " for i in range(8))
    all_set = " && ".join(f"f{i}" for i in range(8))
    copies = ", ".join(f"*q{i} = p" for i in range(60))
    uses = " ".join(f"*q{i} = 1;" for i in range(60))
    write("a.cpp", f"""
    int choose() noexcept;
    inline void risk() {{ if (choose()) throw 1; }}
    void pass25(int *p) {{ delete p; }}
    {chain}
    struct Deep {{ int *p; ~Deep() {{ pass0(p); }} }};
    void deep() {{ int *p = new int; Deep guard{{p}}; risk(); guard.p = nullptr; delete p; }}
    struct Wide {{ int *p; ~Wide() {{ {flags} if ({all_set}) delete p; }} }};
    void wide() {{ int *p = new int; Wide guard{{p}}; risk(); guard.p = nullptr; delete p; }}
    void aliases() {{ int *p = new int, {copies}; try {{ risk(); }} catch (...) {{ delete q59; throw; }}
                     {uses} delete p; }}
    void tests(int a, int b, int c, int own) {{
        if (a) choose(); if (b) choose(); if (c) choose();
        int *p = nullptr;
        if (own) p = new int;
        try {{ risk(); }} catch (...) {{ if (own) delete p; throw; }}
        if (a) choose(); if (b) choose(); if (c) choose();
        delete p;
    }}
    void small() {{ int *p = new int; try {{ risk(); }} catch (...) {{ delete p; throw; }} delete p; }}
    """)
    report = gimlet.json("throws", "a.cpp")
    assert not leaks_of(report)
    assert {pair for pair in spent(report) if pair[1].startswith("leak-")} == {
        ("deep", "leak-call-depth"), ("wide", "leak-paths"), ("aliases", "leak-facts"),
        ("tests", "leak-tests")}


def test_dump_shows_who_holds_the_resource_on_each_path(gimlet, write):
    write("a.cpp", """
        void risk(int n) { if (n) throw 1; }
        int *make(int n) {
            int *block = new int;
            risk(n);
            return block;
        }
        """)
    lines = gimlet("throws", "--dump", "leaks", "a.cpp").stderr.splitlines()
    assert lines[0].startswith("leaks of make") and lines[0].endswith("a.cpp:2")
    assert lines[1] == "  the resource from line 3"
    assert lines[2].endswith(": not acquired")
    assert {line for line in lines if line.startswith("  exit")} == {
        "  exit: held by the result", "  exit: held, after an exception at line 4, unwinding"}


def test_an_allocation_that_failed_loses_nothing(gimlet, write):
    check(gimlet, write, """
    [[noreturn]] static void fail() { throw 2; }
    static void *required(void *p) { if (__builtin_expect(nullptr == p, 0)) fail(); return p; }
    static void ensure(bool holds) { if (!holds) fail(); }
    static void ensure_all(const bool &holds) { ensure(holds); }
    static void ensure_zero(int status) { if (status != 0) fail(); }
    static bool is_null(const void *p) { return !p; }
    static void ensure_and_risk(bool holds) { ensure(holds); risk(); }
    void a() { free(required(malloc(4))); }
    void b() { void *p = malloc(4); if (__builtin_expect(!p, 0)) fail(); free(p); }
    void c() { void *p = malloc(4); ensure(p != nullptr); free(p); }
    void d() { FILE *f = fopen("x", "r"); ensure_all(f); fclose(f); }
    void e() { void *p; ensure_zero(posix_memalign(&p, 16, 16)); free(p); }
    void f() { void *p; int status = posix_memalign(&p, 16, 16); if (status) fail(); free(p); }
    void g() { void *p = malloc(4); if (is_null(p)) fail(); free(p); }
    void h() { void *p = malloc(4); bool failed = !p; if (failed) fail(); free(p); }
    void i() { void *p = required(malloc(4)); risk(); free(p); } // leak
    void j() { void *p = malloc(4); ensure(p && choose()); free(p); } // leak
    void k() { char *p; if (asprintf(&p, "x") > 0) { risk(); free(p); } } // leak
    void l() { void *p = malloc(4); ensure_and_risk(p); free(p); } // leak
    void m() { void *p = malloc(4); // leak
               void *q = malloc(4); ensure(q); free(q); free(p); }
    void n() { char *p; if (asprintf(&p, "x") < 0) fail(); free(p); }
    void o() { char *p; if (asprintf(&p, "x") == -1) fail(); free(p); }
    void p() { char *p; int length = asprintf(&p, "x"); ensure(length < 80); free(p); } // leak
    """)


def test_a_string_from_a_held_block_is_not_made_from_null(gimlet, write):
    check(gimlet, write, """
    void a() { char *p = strdup("x"); std::string s(p); free(p); }
    void b() { char *p = strdup("x"); // leak
               std::string s(getenv("X")); free(p); }
    """, "--preconditions")
