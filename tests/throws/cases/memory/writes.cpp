// Each `//!` line says what the function below it writes, as `--dump writes` prints it. errno is left out.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <vector>

struct Point { int x, y; };
struct Item { int id; bool seen; std::string name; Item *next; char code[4]; };
struct Wire { short length; long stamp; };
struct Cursor { char *at; };
struct Counter { int *count; };
union Either { int whole; float real; };
struct Shape { int sides, area; virtual void grow() = 0; };
struct Square : Shape { void grow() override { area = 1; } };
struct Line : Shape { void grow() override { sides = 1; } };
struct Failure { int reason; };
int total, compared, watched;
volatile std::sig_atomic_t stopping;
Item *last;
Wire wire;
Cursor cursor;

//! through 1: int32 Point::x
void field(Point &p) { p.x = 1; }
//! through 1: int32 Point::x, int32 Point::y
void whole(Point &p, const Point &q) { p = q; }
//! through 1: int32 (any)
void leaf(int *p) { *p = 1; }
//! through 1: int32 Point::y
void leaf_of_field(Point &p) { leaf(&p.y); }
//! through 1: int32 Point::x, int32 Point::y
void either_field(Point &p, bool first) { *(first ? &p.x : &p.y) = 1; }
//! through 1: int32 (any), int32 Point::x, int32 Point::y
void member_pointer(Point &p, int Point::*m) { p.*m = 1; }
//! elsewhere: int32 total
void global() { total++; }
//! elsewhere: bool Item::seen
void behind(Item &item) { item.next->seen = true; }
//! keeps: 1
//! elsewhere: pointer last
void keep(Item &item) { last = &item; }
//! through 1: union Either, int32 Either
void overlaid(Either &e) { e.whole = 1; }
//!
int own_objects() { Point p; field(p); Point *q = new Point; whole(*q, p); int x = q->x; delete q; return x; }
//!
std::size_t own_text(const Item &item) { std::string s = item.name; s += "x"; s[0] = 'y'; return s.size(); }
//!
std::size_t own_containers(const Point &p) {
    std::vector<Point> v{p};
    v.push_back(p);
    v[0].x = 1;
    std::map<int, int> m;
    m[p.x]++;
    return m.size();
}
//! through 1: basic_string Item::name
//! elsewhere: int8 (element)
void rename_item(Item &item) { item.name += "x"; }
//! through 1: int32 Point::x
//! elsewhere: int32 Point::x
void through_closure(Point &p) { [&] { p.x = 1; }(); }
//! through 1: int32 Point::y
void through_local(Point &p) { Point *held[1] = {&p}; Point **at = held; (*at)->y = 1; }
//! through 1: int32 Point::x, int32 Point::y
void cleared(Point &p) { std::memset(&p, 0, sizeof p); }
//! through 1: int32 Point::x, int32 Point::y
void as_bytes(Point &p) { char *bytes = reinterpret_cast<char *>(&p); bytes[5] = 1; }
//! through 1: int8 Item::code
void formatted(Item &item) { std::snprintf(item.code, 4, "%d", item.id); }
//! through 1: int32 Item::id
void scanned(Item &item) { std::sscanf(item.code, "%d", &item.id); }
//!
void printed(Item &item) { std::printf("%s", item.code); }
//! elsewhere: int8 (element), int64 Wire::stamp, int16 Wire::length
void stored_bytes() { *cursor.at = 1; }
//! elsewhere: int32 (element), int32 watched
void stored_leaf(Counter &counter) { ++*counter.count; }
//! through 1: int32 Shape::area, int32 Shape::sides
void dispatched(Shape &shape) { shape.grow(); }
int compare(const void *, const void *) { return compared++; }
//! elsewhere: int32 compared
void sorted() { int all[2] = {}; std::qsort(all, 2, sizeof *all, compare); }
void pong(Point &p, int n);
//! through 1: int32 Point::x, int32 Point::y
void ping(Point &p, int n) { p.x = n; if (n) pong(p, n - 1); }
void pong(Point &p, int n) { p.y = n; ping(p, n); }
//!
void thrown(int n) { if (n) throw Failure{n}; }
inline void never_emitted(Point &p) { p.y = 1; }
//! through 1: int32 Point::x
void dead_call(Point &p) { p.x = 1; return; never_emitted(p); }
//!
void never_given() { std::function<void(Wire &)> none; if (none) none(wire); }
//! elsewhere: anything
void assembly() { asm volatile("" ::: "memory"); }
void on_signal(int) { stopping = 1; }

//! meanwhile: int32 stopping
int main(int count, char **) {
    Point p{};
    Item item{};
    Either e;
    Square square;
    Line line;
    Counter counter{&watched};
    cursor.at = reinterpret_cast<char *>(&wire);
    std::signal(SIGINT, on_signal);
    field(p), whole(p, p), leaf_of_field(p), either_field(p, count), member_pointer(p, &Point::x), global();
    behind(item), keep(item), overlaid(e), own_objects(), own_text(item), own_containers(p), rename_item(item);
    through_closure(p), through_local(p), cleared(p), as_bytes(p), formatted(item), scanned(item), printed(item);
    stored_bytes(), stored_leaf(counter), dispatched(square), dispatched(line), sorted(), ping(p, count);
    thrown(count), dead_call(p), never_given(), assembly();
}
