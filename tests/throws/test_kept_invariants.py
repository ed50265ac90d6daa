"""Conditions on fields and globals that every constructor establishes and every writer keeps."""

from twins import check_twins

HEADERS = ("functional", "map", "optional", "string", "vector")
# The object lives on between calls, and `use` is called through a pointer, so no one run sees its history.
HELPERS = """
    template <class T> void unseen(void (*volatile function)(T *), T *object) { function(object); }
    template <class T> void tell(T *object) { unseen(+[](T *c) { c->use(0); }, object); }"""
DRIVER = """
    C *object;
    void (*volatile use)(C &, int) = [](C &c, int n) { c.use(n); };
    int run(int n) { if (!object) object = new C; object->change(n); use(*object, n); return 0; }"""
CURSOR = """
    struct C { std::string text = "abcd"; size_t pos = 0;
        void use(int) const { text.substr(pos); }
        %s };"""
STACK = """
    struct C { std::vector<int> stack;
        int use(int) const { return stack.at(stack.size() - 1); }
        %s };"""
CLASSES = {
    "position": CURSOR % "void change(int) { if (pos [[<|||<=]] text.size()) pos++; }",
    "new_text": CURSOR % """void change(int n) { if (n == 5) { text = "a"; [[pos = 0;|||]] }
        else pos = text.size(); }""",
    "loop": CURSOR % "void change(int n) { while (pos < text.size() && text[pos] != n) pos += [[1|||3]]; }",
    "search": CURSOR % """void change(int n) { size_t at = text.find('a' + n);
        pos = [[at == text.npos ? text.size() : at|||at]]; }""",
    "helper": CURSOR % """char next() { return text[pos++]; }
        char peek() const { return pos < text.size() ? text[pos] : 0; }
        void change(int n) { while (peek() >= 'a' + n) next(); [[|||next();]] }""",
    "helper_by_pointer": CURSOR % """static void next(C *c) { c->pos++; }
        void change(int n) { if (pos < text.size()) next(this); [[|||unseen(next, this);]] }""",
    "mended": CURSOR % "void change(int n) { pos += n; [[if (pos > text.size()) pos = text.size();|||]] }",
    "by_address": CURSOR % """static void set(size_t &to, size_t value) { to = value; }
        void change(int n) { set(pos, text.size() [[|||+ n]]); }""",
    "kept_address": CURSOR % """size_t *alias = [[new size_t|||&pos]];
        void change(int n) { pos = text.size(); unseen(+[](C *c) { [[|||*c->alias = 9;]] }, this); }""",
    "call_while_broken": CURSOR % """void change(int n) { pos += n; [[|||tell(this);]] pos = text.size();
        [[tell(this);|||]] }""",
    "inlined_while_broken": CURSOR % "void change(int n) { pos += n; [[|||use(n);]] pos = text.size(); }",
    "fatal_while_broken": CURSOR % """void peek() const noexcept { text.substr(pos); }
        void change(int n) { pos += n; [[|||peek();]] pos = text.size(); peek(); }""",
    "exception": CURSOR % """void step(int n) { [[|||pos += n;]] if (n == 6) throw 1; pos = text.size(); }
        void change(int n) { try { step(n); } catch (int) {} }""",
    "never_returns": CURSOR % """void stop(int n) noexcept { pos = text.size() [[|||+ n]]; tell(this);
        std::_Exit(0); }
        void change(int n) { if (n == 5) stop(n); }""",
    "moved_from": CURSOR % "void change(int) { pos = text.size(); C other([[*this|||std::move(*this)]]); }",
    "swapped_text": CURSOR % """void change(int) { pos = text.size(); std::string other;
        [[other = text|||other.swap(text)]]; }""",
    "another_object": CURSOR % """static void link(C &to, const C &from) { to.pos = from.pos;
        [[to.text = from.text;|||]] }
        void change(int) { C longer; longer.text = "abcdef"; longer.pos = 6; link(*this, longer); }""",
    "each_in_a_loop": CURSOR % """void change(int n) { std::vector<C *> all{this, new C};
        for (size_t i = 0; i < all.size();
            i++) all[i]->pos = i + 1 == all.size() ? 0 : [[all[i]->text.size()|||n]]; }""",
    "destructor": CURSOR % """~C() { pos = text.size() + 1; [[|||tell(this);]] }
        void change(int) { pos = text.size(); unseen(+[](C *c) { c->~C(); }, new C); }""",
    "never_empty": STACK % """C() { stack.push_back(0); }
        void change(int n) { if (n == 1) stack.push_back(n);
            else if (stack.size() > [[1|||0]]) stack.pop_back(); }""",
    "second_constructor": STACK % """C() : stack{1} {} C(int n) : stack([[n ? 1 : 2|||n]]) {}
        void change(int n) { if (n == 3) tell(new C(n - 3)); }""",
    "early_method": STACK % """C() { [[|||tell(this);]] stack.push_back(0); tell(this); }
        void change(int) {}""",
    "inlined_early": STACK % """C() { [[|||use(0);]] stack.push_back(0); } void change(int) {}""",
    "helper_establishes": STACK % """C() { reset(); } void reset() { stack.clear(); stack.push_back(0); }
        void change(int n) { if (n == 2) reset(); [[|||if (n == 3) stack.clear();]] }""",
    "in_step": """
        struct C { std::vector<int> keys; std::vector<std::string> names;
            void change(int n) { keys.push_back(n); [[|||if (n != 2)]] names.push_back("x"); }
            void use(int) const { for (size_t i = 0; i < keys.size(); i++) names.at(i); } };""",
    "out_of_step": """
        struct C { std::vector<int> keys; std::vector<std::string> names;
            void add(const char *name) { keys.push_back(0); names.push_back([["x"|||name]]); }
            void change(int n) { try { add(n == 2 ? std::getenv("NONE") : "y"); } catch (...) {} }
            void use(int) const { for (size_t i = 0; i < keys.size(); i++) names.at(i); } };""",
    "bounded": """
        struct C { int count = 0; void change(int) { if (count != [[4|||6]]) count++; }
            void use(int) const { if (count > 4) throw Failure(); } };""",
    "key": """
        struct C { std::map<std::string, int> options{{"width", 80}};
            void change(int n) { options[std::to_string(n)] = n;
                if (n == 4) options.erase([["4"|||"width"]]); }
            int use(int) const { return options.at("width"); } };""",
    "state": """
        struct C { enum { Shut, Open } state = Shut; std::optional<int> value;
            void change(int n) { if (n % 2) { value = n; state = Open; } else { value.reset();
                [[state = Shut;|||]] } }
            int use(int) const { return state == Open ? value.value() : 0; } };""",
    "lent_optional": """
        struct C { bool is_set = false; std::optional<long> value;
            void change(int n) { value = n; is_set = true;
                [[|||unseen(+[](std::optional<long> *o) { o->reset(); }, &value);]] }
            long use(int) const { return is_set ? value.value() : 0; } };""",
    "whole": """
        struct C { int low = 0, high = 0;
            void change(int n) { C made; made.low = n; made.high = [[n + 1|||3]]; *this = made; }
            void use(int) const { if (low > high) throw Failure(); } };""",
    "cleared": """
        struct C { int low = 1, high = 2;
            void change(int n) { low = n; high = n + 1; [[|||std::memset(this, 0, sizeof *this);]] }
            void use(int) const { if (low >= high) throw Failure(); } };""",
}
GLOBALS = {
    "global_position": """
        std::string text = "abcd"; size_t pos;
        void (*volatile use)() = [] { text.substr(pos); };
        int run(int) { if (pos [[<|||<=]] text.size()) pos++; use(); return 0; }""",
    "global_start": """
        int low = [[0|||9]], high = 5;
        void (*volatile use)() = [] { if (low > high) throw Failure(); };
        int run(int n) { use(); low = n; high = n; return 0; }""",
    "global_stack": """
        std::vector<int> stack[[{0}|||]];
        void (*volatile use)() = [] { stack.at(0); };
        int run(int n) { use(); stack.push_back(n); return 0; }""",
    "global_object": """
        struct C { std::vector<int> stack{0}; int top() const { return stack.at(0); } };
        extern C object;
        int (*volatile use)(char) = [](char) { return object.top(); };
        [[|||int early = CHOSEN ? object.top() : 0;]]
        C object;
        int run(int n) { object.stack.push_back(n); return use(0); }""",
    "constant_object": """
        struct C { int low, high; void widen(int n) { if (n > high) high = n; }
            void use() const { if (low > high) throw Failure(); } };
        C objects[] = {{0, 1}, {[[2|||9]], 3}};
        void (*volatile use)(C &) = [](C &c) { c.use(); };
        int run(int n) { objects[n % 2].widen(n); use(objects[n % 2]); return 0; }""",
}


def test_invariants_of_classes_and_globals(gimlet, write):
    classes = {name: HELPERS + text + DRIVER for name, text in CLASSES.items()}
    check_twins(gimlet, write, HEADERS, classes | GLOBALS)
