// Each `//!` line is one that `--dump invariants` must print, up to any list of writers that it leaves out.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

//! Token::kind: 1, 2; by main, Token::Token
//! Token::name: "plus", "minus"
//! Token::depth: 0 to 2147483647; by main, Token::enter, Token::Token
//! Token::turn: 0 to 99
//! Token::level: anything
//! Token::wraps: anything
struct Token {
    enum Kind { Plus = 1, Minus, Unused } kind;
    const char *name;
    int depth = 0, turn = 0, level = 0;
    unsigned char wraps = 1;
    Token(Kind k, const char *n) : kind(k), name(n) {}
    void enter() { depth++, turn = (turn + 1) % 100, level--, level += 2, wraps++; }
};

//! Forwarded::mode: 4, 5
struct Forwarded { int mode; explicit Forwarded(int m) : mode(m) {} };

//! Command::run: start, stop
//! Command::flags: 0, 8
//! constant commands
void start() {}
void stop() {}
struct Command { void (*run)(); int flags; };
Command commands[] = {{start, 8}, {stop}};

//! Owner::block: not 0; only made
//! Owner::lazy: anything
struct Owner { int *block = new int, *lazy = nullptr; void touch() { lazy = block; } };

//! Pointed::read: 3
//! Pointed::passed: anything; by pointers
//! Pointed::stored: anything; exposed
//! Pointed::returned: anything; exposed
struct Pointed { int read, passed, stored, returned; int &get() { return returned; } };
int *held;
void set(int *p) { *p = 9; }
int look(const int &value) { return value; }
int pointers() {
    Pointed p;
    p.read = 3, p.passed = 3, p.stored = 3, p.returned = 3;
    set(&p.passed), held = &p.stored, *held = 7, p.get() = 8;
    return look(p.read);
}

//! Read::size: anything; exposed
//! Copied::size: anything; exposed
//! Cast::size: anything; exposed
//! Mapped::size: anything; exposed
//! Punned::size: anything; exposed
//! Offset::size: anything; exposed
//! Cleared::size: 0, 1
//! Allocated::size: 0, 1
//! Moved::size: 1
struct Read { int size; };
struct Copied { int size; };
struct Cast { int size; };
struct Mapped { int size; };
struct Punned { int size; };
struct Offset { int size; };
struct Cleared { int size; };
struct Allocated { int size; };
struct Moved { int size; };
void fill(void *block, std::size_t size) { std::fgets(static_cast<char *>(block), size, stdin); }
int bytes(char *text, int Offset::*member) {
    Read r; Copied c; Cast k; Mapped m; Offset o; Cleared z; Moved v;
    union { Punned p; char raw[4]; } u;
    r.size = c.size = k.size = m.size = u.p.size = o.size = z.size = v.size = 1;
    fill(&r, sizeof r);
    std::memcpy(&c, text, sizeof c);
    void *block = std::malloc(4);
    fill(block, 4);
    u.raw[0] = *text, o.*member = 5;
    std::memset(&z, 0, sizeof z);
    Allocated *a = static_cast<Allocated *>(std::calloc(1, sizeof *a));
    a->size = 1;
    std::vector<Moved> all(2, v);
    all.insert(all.begin(), v);
    return reinterpret_cast<Cast *>(text)->size + static_cast<Mapped *>(block)->size + all[0].size;
}

int next(int n) { return n + 1; }
void by_pointer(long) {}
int compare(const void *a, const void *) { return !a; }

//! verbose: 0 to 1
//! scanned: anything; exposed
//! constant borrower
//! constant limit
//! constant names after (static initialisers)
//! constant lookup after (static initialisers)
//! constant table(int)::table after table
//! constant table(int)::seed after table
//! constant settings after (static initialisers)
int verbose, limit = 5;
const std::vector<std::string> names{"a", "b"};
std::map<int, int> lookup{{1, 2}}, grown{{1, 2}}, lent;
struct Settings { int width; std::string title; Settings() : width(80) {} } settings;
struct Tuned { int width; Tuned() : width(80) {} void tune() { width = 1; } } tuned;
const struct Cached { mutable int hits; Cached() : hits(0) {} void hit() const { hits++; } } cached;
struct Rebuilt { int size; explicit Rebuilt(int n) : size(n) {} } rebuilt(1);
alignas(Rebuilt) char storage[sizeof(Rebuilt)];
int scanned = 1;
void scan(const char *text, ...) { va_list all; va_start(all, text); std::vsscanf(text, "%d", all); va_end(all); }
std::map<int, int> *borrower = &lent;
int table(int k) {
    static std::map<int, int> table{{1, 2}};
    static int seed = k, calls = k;
    return table.at(k) + seed + calls++;
}

int main(int count, char **words) {
    Token a(Token::Plus, "plus"), b(Token::Minus, "minus");
    a.enter(), b = Token(a.kind, a.name);
    auto first = std::make_unique<Forwarded>(4);
    std::vector<Forwarded> more;
    more.emplace_back(5);
    commands[count].run();
    Owner owner;
    owner.touch(), new (&rebuilt) Rebuilt(count), new (storage) Rebuilt(1), scan(words[0], &scanned); tuned.tune(), cached.hit(), borrower->clear();
    void (*volatile indirect)(long) = by_pointer;
    indirect(6), compare(words, words), std::qsort(words, 1, 1, compare);
    verbose = count > 1, grown[count] = lookup.find(count)->second;
    return pointers() + bytes(words[0], &Offset::size) + next(10) + next(20) + limit + names.size() +
           table(count) + commands[count].flags + settings.width + lent.size();
}
