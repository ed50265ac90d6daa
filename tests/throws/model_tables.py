"""Statements for test_models.py, by what they throw."""

HEADERS = """algorithm charconv chrono codecvt complex condition_variable cstdio cstring cxxabi.h deque
    dirent.h fcntl.h filesystem fstream ftw.h getopt.h iomanip iostream iterator locale map memory_resource
    mutex netdb.h poll.h pwd.h random regex regex.h search.h shared_mutex sstream sys/socket.h sys/wait.h
    thread unistd.h unordered_map"""

PRELUDE = "".join(f"#include <{header}>\n" for header in HEADERS.split()) + """
using namespace std;
namespace fs = filesystem;
struct Mine {};
struct Reached {};
struct Base { virtual ~Base() {} };
struct Derived : Base {};
struct Facet : locale::facet { static inline locale::id id; };
struct Comma : numpunct<char> { char do_decimal_point() const override { return ','; } };
struct Sink : streambuf { int overflow(int c) override { return c; } };
struct Iterator : iterator<input_iterator_tag, char> {
    char operator*() const { throw Mine(); }
    Iterator &operator++() { return *this; }
    bool operator!=(const Iterator &) const { return true; }
    bool operator==(const Iterator &) const { return false; }
};
template <class> struct IteratorOf : Iterator {};
template <class T> struct Allocator {
    using value_type = T;
    T *allocate(size_t) { throw Mine(); }
    void deallocate(T *, size_t) {}
    bool operator==(const Allocator &) const { return true; }
};
using OwnString = basic_string<char, char_traits<char>, Allocator<char>>;
struct Text { operator string_view() const { throw Mine(); } };
ostream &operator<<(ostream &, Mine) { throw Mine(); }
ostream &manipulator(ostream &) { throw Mine(); }
int compare(const void *, const void *) { throw Mine(); }
int visit(const char *, const struct stat *, int) { throw Mine(); }
int visit4(const char *, const struct stat *, int, FTW *) { throw Mine(); }
int filter(const dirent *) { throw Mine(); }
void once() { throw Mine(); }
void print_caught() { puts(abi::__cxa_demangle(abi::__cxa_current_exception_type()->name(), 0, 0, 0)); }
struct Values {
    string s = "abc"; wstring w = L"abc"; fs::path p = "missing/file"; error_code e; char b[16] = {};
    Base base;
};
Base *volatile nowhere;
#define PARAMETERS string &s, wstring &w, string_view v, size_t n, fs::path &p, error_code &e, \\
    char (&b)[16], Base *base, Base *null, istream &in, ostream &out
#define RUN(row) try { Values x; row(x.s, x.w, "abc", 8 + count, x.p, x.e, x.b, &x.base, nowhere, \\
    cin, cerr); puts("nothing"); } catch (...) { print_caught(); }
"""


def rows(text):
    """One row to a line, or several with ` | ` between them."""
    return [row.strip() for line in text.strip().splitlines() for row in line.split(" | ")]


def both_widths(text):
    """The rows for the string `s`, then for the wide string `w`."""
    narrow = text.replace("$T", "string").replace("$L", "").replace("$", "s")
    wide = text.replace("$T", "wstring").replace("$L", "L").replace("$", "w")
    return rows(narrow) + rows(wide)


OPERATIONS = rows("""
    canonical(p@) | copy(p, p@) | copy_file(p, p@) | copy_symlink(p, p@) | create_directory(p@)
    create_directories("a.cpp/x"@) | create_directory_symlink(p, p@) | create_hard_link(p, p@)
    create_symlink(p, p@) | current_path(p@) | equivalent(p, p@) | file_size(p@) | hard_link_count(p@)
    is_empty(p@) | last_write_time(p@) | permissions(p, fs::perms::all@) | read_symlink(p@) | remove("."@)
    rename(p, p@) | resize_file(p, 0@) | space(p@) | absolute(""@) | status(string(999, 'x')@)
    symlink_status(string(999, 'x')@) | exists(string(999, 'x')@) | is_directory(string(999, 'x')@)
    remove_all(string(999, 'x')@) | weakly_canonical(string(999, 'x')@) | relative(string(999, 'x'), p@)
    proximate(string(999, 'x'), p@) | directory_iterator i(p@) | recursive_directory_iterator i(p@)""")

RUNS_USERS_CODE = rows("""
    Iterator i; string x(i, i) | Iterator i; s.append(i, i) | Iterator i; s.assign(i, i)
    IteratorOf<char> i; s.assign(i, i)
    Iterator i; s.insert(s.end(), i, i) | Iterator i; s.replace(s.end(), s.end(), i, i)
    Iterator i; fs::path x(i, i) | s += Text() | s.insert(0, Text())
    s = Text() | OwnString x(99, 'a') | OwnString().append(99, 'a')
    out << Mine() | ostringstream() << Mine() | out << manipulator
    qsort(b, 2, 1, compare) | bsearch(b, b, 1, 1, compare) | lfind(b, b, &n, 1, compare)
    void *root = 0; tsearch(b, &root, compare); tsearch(b, &root, compare)
    ftw(".", visit, 1) | nftw(".", visit4, 1, 0) | dirent **x; scandir(".", &x, filter, 0)
    pthread_once_t x = PTHREAD_ONCE_INIT; pthread_once(&x, once)""")

THROWS = {
    "std::out_of_range": both_widths("""
        $.at(n) | $.substr(n) | $.erase(n) | $.erase(n, 1) | $T x($, n) | $T x($, n, 1) | $T x($L"a", n, 1)
        $.insert(n, $) | $.insert(n, $L"a") | $.insert(n, $L"a", 1) | $.insert(n, 1, $L'a')
        $.insert(0, $, n, 1) | $.insert(n, $T_view($)) | $.append($, n, 1) | $.assign($, n, 1)
        $.append($T_view($), n, 1) | $.replace(n, 1, $) | $.replace(n, 1, $L"a") | $.replace(n, 1, 1, $L'a')
        $.replace(0, 1, $, n, 1) | $.compare(n, 1, $) | $.compare(n, 1, $L"a") | $.compare(0, 1, $, n, 1)
        $.copy($.data(), 1, n) | stoi($T(20, $L'0' + n))""") + rows("""
        v.at(n) | v.substr(n) | v.compare(n, 1, v) | v.compare(0, 1, v, n, 1) | v.copy(b, 1, n)
        vector<int>().at(n) | deque<int>().at(n) | map<int, int>().at(1)
        unordered_map<int, int>().at(1)"""),
    "std::invalid_argument": [f"sto{kind}(s)" for kind in "i l ll ul ull f d ld".split()],
    "std::runtime_error": rows("""
        locale x("none") | locale x(s) | locale x(locale(), "none", locale::all)
        locale x(locale(), s, locale::all) | new ctype_byname<char>("none") | new numpunct_byname<char>(s)
        new collate_byname<char>(s) | new moneypunct_byname<char>(s) | new messages_byname<char>(s)
        locale().combine<Facet>(locale()) | random_device x(s)"""),
    "std::range_error": ['wstring_convert<codecvt_utf8<wchar_t>>().from_bytes("\\xff")'],
    "std::regex_error": rows("""
        regex x("(") | regex x(s + "[") | regex x; x = "(" | regex x; x.assign("*")"""),
    "std::filesystem::filesystem_error": [f"fs::{call.replace('@', '')}" for call in OPERATIONS] + rows("""
        ++fs::directory_iterator() | ++fs::recursive_directory_iterator() | fs::directory_entry(p).file_size()
        fs::recursive_directory_iterator().pop() | fs::path("\\xff").wstring()
        setenv("TMPDIR", "none", 1); fs::temp_directory_path()"""),
    "std::bad_cast": ["dynamic_cast<Derived &>(*base)"],
    "std::bad_typeid": ["typeid(*null).name()"],
    "Reached": [f"try {{ {code}; }} catch (Mine &) {{ throw Reached(); }}" for code in RUNS_USERS_CODE],
}

# What else a row of THROWS throws for other values, by how the row starts.
MAY_THROW = {"sto": ["std::invalid_argument", "std::out_of_range"],
             "fs::copy(p, p, e)": ["std::filesystem::filesystem_error"]}

PRECONDITIONS = {
    "std::logic_error": ["string x((char *)null)", "wstring x((wchar_t *)null)"],
    "std::bad_cast": ["use_facet<Facet>(locale())", "basic_stringstream<char16_t>().widen('a')"],
    "std::system_error": ["thread().join()", "thread().detach()", "unique_lock<mutex>().lock()"],
}

OUT_OF_MEMORY = {
    "std::length_error": both_widths("""
        $.reserve(-n) | $.resize(-n) | $.append(-n, $L'a') | $.assign(-n, $L'a') | $T x(-n, $L'a')
        $.insert(0, -n, $L'a') | $.replace(0, 1, -n, $L'a')"""),
    "std::bad_alloc": both_widths("$.reserve(n << 54) | $T x(n << 54, $L'a')"),
}

QUIET = both_widths("""
    $T a, c($), d(move($)), f($L"a"), g($L"a", 1), h(n, $L'a'), i{$L'a'}, j($, 0), k($, 0, n)
    $T a($.begin(), $.end()), c(s.begin(), s.end()), d($.data(), $.data() + 1), f{$T_view($)}
    $ = $; $ = $L"a"; $ = $L'a'; $ = {$L'a'}; $ = $T(); $ = $T_view($)
    $ += $; $ += $L"a"; $ += $L'a'; $ += {$L'a'}; $ += $T_view($); $.push_back($L'a'); $.pop_back()
    $.append($); $.append($L"a"); $.append($L"a", 1); $.append(n, $L'a'); $.append($, 0, n)
    $.append($.begin(), $.end()); $.append(s.data(), s.data() + 1); $.append($T_view($))
    $.assign($); $.assign($L"a"); $.assign($L"a", 1); $.assign(n, $L'a'); $.assign($T())
    $.assign($.begin(), $.end()); $.assign(s.begin(), s.end()); $.assign($.rbegin(), $.rend())
    $.insert(0, $); $.insert(0, $L"a"); $.insert(0, n, $L'a'); $.insert(0, $T_view($))
    $.insert($.end(), $L'a'); $.insert($.end(), n, $L'a'); $.insert($.end(), {$L'a'})
    $.insert($.end(), $.begin(), $.end()); $.insert($.end(), $.rbegin(), $.rend())
    $.erase(); $.erase(0, n); $.erase($.begin()); $.erase($.begin(), $.end()); $.clear()
    auto i = $.begin(); $.replace(i, i, $); $.replace(i, i, $L"a"); $.replace(i, i, $L"a", 1)
    auto i = $.cbegin(); $.replace(i, i, n, $L'a'); $.replace(i, i, i, i); $.replace(i, i, {$L'a'})
    auto i = $.begin(); $.replace(i, i, i, i); $.replace(i, i, $.data(), $.data()); $.replace(0, n, $)
    $.substr(); $.substr(0, n); $.compare($); $.compare($L"a"); $.compare(0, n, $); $.copy($.data(), n)
    $ + $ + $L"a" + $L'a'; $L"a" + $; $L'a' + $; $ + $L'a'; $ + $L"a"; $L"a" + $T(); $T() + $T(); $ + $T()
    $ == $; $ != $L"a"; $L"a" == $; $ < $; $ >= $L"a"; $ == $T_view($); hash<$T>()($)
    $.find($); $.find($L"a"); $.rfind($L'a'); $.find_first_of($L"a", n, 1); $.find_last_not_of($)
    $[n]; $.front(); $.back(); $.c_str(); $.size(); $.swap($); $.shrink_to_fit(); $.resize(n); $.reserve(n)
    to_$T(n); to_$T(1.5); vector<$T> x(n); x.push_back($); sort(x.begin(), x.end())
    $Tstream x($); x << $ << 1 << $L"a" << "a" << 'a' << endl; x >> $ >> n; getline(x, $); x.str(x.str())
    """) + [f"fs::{call.replace('@', ', e')}" for call in OPERATIONS] + rows("""
    u16string x; x.append(x.begin(), x.end()); pmr::string y; y.assign(y.begin(), y.end())
    v.substr(0, n); v.find("a"); v.compare(v); v.remove_prefix(1); v == s
    double d; to_chars(b, b + 9, n); to_chars(b, b + 9, 1.5); from_chars(b, b + 9, d)
    out << 1 << 1u << 1l << 1.f << 1. << 1.l << true << b << v << base << nullptr << short(1) << in.rdbuf()
    out << hex << setw(2) << setfill('0') << setprecision(1) << setbase(8) << flush << ends << quoted(s)
    out << (unsigned char)1 << (signed char)1 << complex<double>() << p << e << this_thread::get_id()
    tm t; out << put_time(&t, "%F"); in >> get_time(&t, "%F"); out << chrono::seconds(1).count()
    out.put('a').write(b, 1).flush().seekp(out.tellp()); ostream::sentry x(out); out.fill(' '); out.width(1)
    int i; double d; char c; in >> i >> d >> c >> b >> ws >> hex >> setw(1) >> quoted(s); getline(in, s, ',')
    in.get(); in.peek(); in.unget(); in.putback('a'); in.ignore(n, 'a'); in.read(b, 1); in.getline(b, 9)
    in.gcount(); in.readsome(b, 1); in.sync(); in.seekg(in.tellg()); in.seekg(0, ios::end); in.tie(nullptr)
    in.good(); in.eof(); in.fail(); in.bad(); !in; if (in) {}; in.clear(); in.setstate(in.exceptions())
    ios::sync_with_stdio(false); out.imbue(locale::classic()); out.rdbuf(out.rdbuf())
    out.iword(ios::xalloc()); locale x("C"), y(x, "POSIX", locale::all)
    istringstream i(s), j(move(i)); ostringstream o; o.str(); i.str(s); stringbuf x(s); x.str(); j.swap(i)
    ifstream i(s), j(p), k("a"); i.open(s); i.open(p); i.is_open(); i.close(); j = move(k); ifstream(s) >> n
    ofstream o(s, ios::app); o << s; o.close(); fstream f; f.open("a"); filebuf x; x.open(s, ios::in)
    Sink x; ostream o(&x); o << 1; iostream both(&x); unique_ptr<istream> i(new ifstream(s))
    vector<int> x(istream_iterator<int>(in), {}); copy(x.begin(), x.end(), ostream_iterator<int>(out, ","))
    locale x(locale(), new Comma), y(x, x, locale::all); locale::global(x).name(); x == y; x(s, s)
    locale x; isalpha('a', x); toupper(L'a', x); use_facet<numpunct<char>>(x).grouping(); has_facet<Facet>(x)
    regex x; smatch m; regex_match(s, m, x); regex_search("a", x); m.str(1); m[1] == "a"; m.prefix().str()
    regex x; regex_replace(s, x, "$1")
    regex x; for (sregex_iterator i(s.begin(), s.end(), x), z; i != z; ++i) i->str()
    regex x; vector<string> words(sregex_token_iterator(s.begin(), s.end(), x, -1), {})
    fs::path x(s), y("a"), z(v); x = p / "a" / s; x /= y; x += "a"; x += s; x = s; x == y; x < y; x.clear()
    p.string(); p.generic_string(); p.u8string(); p.c_str(); p.filename(); p.stem(); p.extension()
    p.parent_path(); p.root_path(); p.is_absolute(); p.has_extension(); p.replace_extension("a")
    p.lexically_normal(); p.lexically_relative(p); p.remove_filename(); for (auto &x : p) hash_value(x)
    for (fs::directory_iterator i(p, e), z; i != z; i.increment(e)) i->is_directory(e), (*i).path()
    for (fs::recursive_directory_iterator i(p, e), z; i != z; i.increment(e)) i.depth(), i.pop(e)
    fs::filesystem_error x(s, p, e), y(x); y.what(); x.path1()
    fs::current_path(e); fs::temp_directory_path(e)
    runtime_error x(s), y("a"), z(x); z = y; out_of_range r(s); r.what(); exception().what(); bad_alloc()
    system_error x(e, s), y(1, generic_category()); e.message(); e == errc::io_error; ios::failure f(s)
    mutex m; unique_lock l(m); condition_variable c; c.wait(l); c.wait_for(l, 1s); c.notify_all()
    shared_mutex m; shared_lock l(m); recursive_timed_mutex r; r.try_lock_for(1s); condition_variable_any c
    this_thread::sleep_for(1s); thread::hardware_concurrency(); chrono::system_clock::now()
    random_device x; mt19937 g(x()); uniform_int_distribution<>(1, 6)(g); x.entropy()
    unordered_map<string, int> x; x[s]; x.reserve(n); hash<double>()(1); make_shared<int>()
    pmr::monotonic_buffer_resource x; pmr::unsynchronized_pool_resource y; pmr::vector<int> z(n, &x)
    dynamic_cast<Derived *>(base); typeid(Base) == typeid(Derived); typeid(int).hash_code()
    FILE *f = fopen(b, b); fgets(b, n, f); fread(b, 1, n, f); fprintf(f, "%zu", n); fseeko(f, 0, 0)
    fclose(stdin)
    int f = open(b, n); read(f, b, n); pread(f, b, n, 0); fcntl(f, 0); fsync(f); close(f); mkstemp(b)
    DIR *d = opendir(b); readdir(d); closedir(d); getpwnam(b)
    system(b); waitpid(0, 0, 0); pclose(popen(b, b))
    recv(accept(0, 0, 0), b, n, 0); fd_set x; FD_SET(n, &x); select(1, &x, 0, 0, 0); getaddrinfo(b, b, 0, 0)
    regex_t x; regcomp(&x, b, 0); regexec(&x, b, 0, 0, 0); regfree(&x); getopt_long(0, 0, b, 0, 0)
    char *x; getline(&x, &n, stdin); getchar(); putchar(1); scanf("%zu", &n); sscanf(b, "%zu", &n)""")

# The kernel's headers serve both sizes, but only the package gcc-multilib links them into the search path.
WITH_32_BITS = "-m32 -idirafter /usr/include/x86_64-linux-gnu"
