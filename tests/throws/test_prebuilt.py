"""Libraries that come as machine code: how they are found and read, and what is said when they cannot be."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCES = {
    "one.cpp": """
        struct Base {}; struct One : Base {};
        namespace part { int one(int n) { if (n) throw One(); return 0; } }
        """,
    "two.cpp": """
        namespace part { int one(int); int two(int n) { return one(n) + 1; } }
        """,
    "idle.cpp": "namespace part { int idle(int n) { throw n; } }",
    "other.cpp": "namespace part { int one(int n) { if (n) throw 'c'; return 0; } }",
    "runs.cpp": """
        extern "C" int creat(const char *, int);
        __attribute__((constructor)) static void start() { creat("ran", 0600); }
        static int resolve_it(int n) { return n; }
        extern "C" { static auto resolve() { creat("ran", 0600); return resolve_it; } }
        namespace part { int one(int) __attribute__((ifunc("resolve"))); }
        """,
    "many.cpp": """
        extern "C" void *dlsym(void *, const char *);
        struct Base {}; struct Listener { virtual void first() = 0; virtual void second() = 0; };
        template <int> struct Case {};
        using Action = void (*)();
        static void (*kept)(int);
        void absent();
        void now(Action action) { action(); }
        void quietly(Action action) { try { action(); } catch (Base &) {} }
        void translating(Action action) { try { action(); } catch (Base &) { throw 1L; } }
        void passing(Action action) { try { action(); } catch (...) { throw; } }
        void strictly(Action action) noexcept { action(); }
        void keep(void (*action)(int)) { kept = action; }
        void later() { kept(1); }
        void notify(Listener &listener) { listener.second(); }
        int pick(int n, int m) {
            switch (n) {
            case 0: return m * 3;
            case 1: throw Case<1>();
            case 2: return m / 7;
            case 3: throw Case<3>();
            case 4: return m ^ 9;
            case 5: throw Case<5>();
            }
            return 0;
        }
        void plug() { reinterpret_cast<Action>(dlsym(nullptr, "plugin"))(); }
        void needy() { absent(); }
        int calm(int n) { return n + 1; }
        void fails() { throw Case<7>(); }
        void sorting(Action first, Action second) { try { first(); } catch (...) { second(); } }
        struct Dying { ~Dying() noexcept(false); };
        Dying::~Dying() noexcept(false) { throw Case<8>(); }
        """,
    "starts.cpp": """
        volatile int wrong;
        static int global = wrong ? throw 1.0F : 0;
        __attribute__((destructor)) static void stop() { if (wrong) throw 1U; }
        int unused() { return global; }
        """,
    # Clang puts the array right after the vtable, and gives a local type a name that matches others.
    "clang.cpp": """
        struct Shape { virtual void run(); };
        void Shape::run() {}
        namespace { struct Local {}; }
        static void first() { throw 1; }
        static void second() { throw Local(); }
        static void (*const table[])() = {first, second};
        void (*choice(int n))() { return table[n]; }
        """,
}
BUILD = [
    "g++ -O2 -fPIC -c one.cpp two.cpp idle.cpp other.cpp runs.cpp many.cpp starts.cpp",
    "clang++-19 -O2 -fPIC -shared -s clang.cpp -o libclang.so",
    "g++ -shared -s starts.o -o libstarts.so",
    "ar rc libstarts.a idle.o starts.o",
    "g++ -shared -s one.o -o libone.so",
    "g++ -shared -s other.o -o libother.so",
    "g++ -shared -s runs.o -o libruns.so",
    "g++ -shared -s many.o -o libmany.so",
    "g++ -shared -s two.o -L. -lone -Wl,-rpath,$ORIGIN -o libtwo.so",
    "ar rc libone.a other.o",
    "ar rc libmembers.a idle.o two.o one.o",
    "strip --strip-unneeded libmembers.a",
]
CALLS_ONE = "namespace part { int one(int); }\nint main(int n, char **) { return part::one(n); }\n"
CALLS_TWO = CALLS_ONE.replace("one", "two")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("libraries")
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    for command in BUILD:
        subprocess.run(command.split(), cwd=folder, check=True)
    (folder / "libscript.so").write_text("/* GNU ld script */\nGROUP ( libone.so AS_NEEDED ( -lm ) )\n")
    return folder


@pytest.fixture
def lib(built, tmp_path, write):
    """The libraries, in the folder `lib` beside a main.cpp that calls part::one."""
    write("main.cpp", CALLS_ONE)
    return Path(shutil.copytree(built, tmp_path / "lib"))


def aborts(report):
    return {throw["type"] for throw in report["throws"] if throw["terminates"]}


def rules(report):
    return [finding["rule"] for finding in report["findings"]]


def read(report):
    """The libraries that were read, the compiler's own aside."""
    names = {Path(library["file"]).name for library in report["libraries"] if library["functions"]}
    return {name for name in names if not name.startswith("libstdc++")}


def line_of(path, text):
    line, = (number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)
    return line


@pytest.mark.parametrize("arguments, thrown, name", [
    ("-- -Llib -lone", "One", "libone.so"),
    ("-- -l one -L lib", "One", "libone.so"),
    ("-- -Wl,-L,lib,-l,one", "One", "libone.so"),
    ("-- -Xlinker -Llib -Xlinker -lone", "One", "libone.so"),
    ("-- -Llib -l:libone.a", "char", "libone.a"),
    ("-- -Llib -Wl,-Bstatic -lone -Wl,-Bdynamic", "char", "libone.a"),
    ("-- -Llib -lone -static", "char", "libone.a"),
    ("-- -Llib -lother -lone", "char", "libother.so"),
    ("-- -Llib -lscript", "One", "libone.so"),
    ("-- -Llib", "One", "libmembers.a"),
    ("lib/libone.so", "One", "libone.so"),
    ("lib/libone.a", "char", "libone.a"),
])
def test_library_is_found_as_the_linker_would(gimlet, lib, arguments, thrown, name):
    if arguments == "-- -Llib":
        for path in lib.glob("lib*"):
            if path.name != name:
                path.unlink()
    report = gimlet.json("throws", "main.cpp", *arguments.split())
    assert (aborts(report), rules(report)) == ({thrown}, ["terminate-uncaught"]) and name in read(report)
    assert not report["incomplete"] and not report["unknown"]


@pytest.mark.parametrize("name, files", [("members", {"libmembers.a"}), ("two", {"libtwo.so", "libone.so"})])
def test_calls_go_on_to_other_members_and_needed_libraries(gimlet, lib, write, name, files):
    write("main.cpp", CALLS_TWO)
    report = gimlet.json("throws", "main.cpp", "--", "-Llib", f"-l{name}")
    assert (aborts(report), read(report)) == ({"One"}, files)


def test_wrapped_binary_needs_a_plain_library(gimlet, lib, write):
    write("main.cpp", CALLS_TWO)
    assert gimlet("wrap", "g++", "main.cpp", "-Llib", "-ltwo", "-Wl,-rpath,$ORIGIN/lib").returncode == 0
    report = gimlet.json("throws", "a.out")
    assert (aborts(report), read(report)) == ({"One"}, {"libtwo.so", "libone.so"})


@pytest.mark.parametrize("flags", [[], ["--", "-lone"]])
def test_library_path_is_searched(gimlet, lib, tmp_path, flags):
    (tmp_path / "installed").mkdir()
    shutil.copy(lib / "libone.so", tmp_path / "installed")
    report = gimlet.json("throws", "main.cpp", *flags, env={"LIBRARY_PATH": str(tmp_path / "installed")})
    assert (aborts(report), read(report)) == ({"One"}, {"libone.so"})


def test_installed_library_that_exports_the_symbol(gimlet, write):
    write("main.cpp", """
        namespace fmt { inline namespace v9 { namespace detail { void throw_format_error(const char *); } } }
        int main() { fmt::detail::throw_format_error(""); }
        """)
    report = gimlet.json("throws", "main.cpp")
    assert aborts(report) == {"fmt::v9::format_error"}
    assert [name.split(".")[0] for name in read(report)] == ["libfmt"]


def test_missing_library_is_named(gimlet, lib):
    done = gimlet("throws", "main.cpp", "--", "-lone")
    assert done.returncode == 1 and "-lone: no such library" in done.stderr and "unknown-call" in done.stdout


def test_model_wins_over_machine_code_and_source_over_both(gimlet, lib, write):
    write("part.model", "function part::one throws Modelled\n")
    arguments = ["--models", "part.model", "--", "-Llib", "-lone"]
    assert aborts(gimlet.json("throws", "main.cpp", *arguments)) == {"Modelled"}
    assert aborts(gimlet.json("throws", "main.cpp", "lib/other.cpp", *arguments)) == {"char"}
    # Likewise for a call from one library to another.
    write("main.cpp", CALLS_TWO)
    arguments[-1] = "-ltwo"
    assert aborts(gimlet.json("throws", "main.cpp", *arguments)) == {"Modelled"}
    assert aborts(gimlet.json("throws", "main.cpp", "lib/other.cpp", *arguments)) == {"char"}


def test_report_names_what_was_read(gimlet, lib):
    arguments = ["main.cpp", "--", "-Llib", "-lone"]
    libraries = gimlet.json("throws", *arguments)["libraries"]
    entry, = (entry for entry in libraries if "/lib/lib" in entry["file"])
    assert Path(entry["file"]).samefile(lib / "libone.so") and entry["functions"] and entry["fault"] is None
    assert f"Read as machine code: {entry['file']}\n" in gimlet("throws", *arguments).stdout


def test_exports_of_a_plain_library(gimlet, lib):
    exports = {export["function"].split("(")[0]: export
               for export in gimlet.json("throws", "lib/libmany.so")["exports"]}
    assert {throw["type"] for throw in exports["pick"]["throws"]} == {"Case<1>", "Case<3>", "Case<5>"}
    assert {name for name, export in exports.items() if not export["may_throw_unknown"]} == {
        "pick", "calm", "keep", "strictly", "fails", "Dying::~Dying"}
    done = gimlet("throws", "lib/libmembers.a")
    assert done.returncode == 0 and "'part::two(int)' may throw One" in done.stdout


def test_bases_come_from_the_library(gimlet, lib, write):
    write("main.cpp", """
        struct Base {}; struct Unrelated {};
        namespace part { int one(int); }
        int main(int n, char **) {
            try { return part::one(n); }
            catch (Unrelated &) {}
            catch (Base &) {}
        }
        """)
    report = gimlet.json("throws", "main.cpp", "--", "-Llib", "-lone")
    assert [(finding["rule"], finding["line"]) for finding in report["findings"]] == [("dead-catch", 5)]


def test_callbacks_and_switch_tables(gimlet, lib, write):
    main = write("main.cpp", """
        struct Base {}; struct Mine : Base {}; struct Kept {}; struct First {}; struct Second {};
        struct Listener { virtual void first() = 0; virtual void second() = 0; };
        struct Ear : Listener { void first() { throw First(); } void second() { throw Second(); } };
        using Action = void (*)();
        void now(Action), quietly(Action), translating(Action), passing(Action), strictly(Action) noexcept;
        void keep(void (*)(int)), later(), notify(Listener &);
        int pick(int, int);
        void mine() { throw Mine(); }
        void other() { throw 'c'; }
        void fatal() { throw 1.0; }
        void kept(int) { throw Kept(); }
        int main(int n, char **) {
            Ear ear;
            try { now(mine); } catch (...) {}
            try { quietly(mine); } catch (...) {}
            try { quietly(other); } catch (...) {}
            try { translating(mine); } catch (...) {}
            try { passing(mine); } catch (...) {}
            try { keep(kept); } catch (...) {}
            try { later(); } catch (...) {}
            try { notify(ear); } catch (...) {}
            try { pick(n, n); } catch (...) {}
            strictly(fatal);
        }
        """)
    report = gimlet.json("throws", main, "--", "-Llib", "-lmany")
    caught = {catch["line"]: {throw["type"] for throw in catch["throws"]} for catch in report["catches"]}
    expected = {"now(mine)": {"Mine"}, "quietly(mine)": set(), "quietly(other)": {"char"},
                "translating(mine)": {"long"}, "passing(mine)": {"Mine"}, "keep(kept)": set(),
                "{ later()": {"Kept"}, "notify(ear)": {"Second"},
                "pick(n, n)": {"Case<1>", "Case<3>", "Case<5>"}}
    # Machine code has no types, so a pointer that was kept may be any that fits the registers.
    caught[line_of(main, "{ later()")] -= {"Mine", "char", "double"}
    assert {call: caught[line_of(main, call)] for call in expected} == expected
    assert aborts(report) == {"double"}


@pytest.mark.parametrize("statement, thrown", [
    ("now(fails);", "Case<7>"),
    ("atexit(fails);", "Case<7>"),
    ("static int once; pthread_once(&once, fails);", "Case<7>"),
    ("static Dying dying;", "Case<8>"),
])
def test_library_function_that_the_program_hands_on(gimlet, lib, write, statement, thrown):
    write("main.cpp", """
        extern "C" int atexit(void (*)()), pthread_once(int *, void (*)());
        void now(void (*)()), fails();
        struct Dying { ~Dying() noexcept(false); };
        int main() { %s }
        """ % statement)
    assert aborts(gimlet.json("throws", "main.cpp", "--", "-Llib", "-lmany")) == {thrown}


def test_callback_rethrows_what_another_threw(gimlet, lib, write):
    write("main.cpp", """
        void sorting(void (*)(), void (*)());
        void first() { throw 1; }
        void second() { try { throw; } catch (int) {} }
        int main() { sorting(first, second); }
        """)
    report = gimlet.json("throws", "main.cpp", "--", "-Llib", "-lmany")
    assert [(throw["line"], throw["type"]) for throw in report["catches"][0]["throws"]] == [(2, "int")]


@pytest.mark.parametrize("name, text, thrown", [
    ("libstarts.so", "int unused(); int dead() { return unused(); }", {"float", "unsigned int"}),
    ("libstarts.a", "int unused(); int dead() { return unused(); }", {"float", "unsigned int"}),
    ("libstarts.a", "namespace part { int idle(int); } int dead() { return part::idle(1); }", set()),
])
def test_initialisers_of_what_is_linked_run(gimlet, lib, write, name, text, thrown):
    write("main.cpp", text + "\nint main() {}\n")
    assert aborts(gimlet.json("throws", "main.cpp", "--", "-Llib", f"-l:{name}")) == thrown


def test_clangs_arrays_and_local_types(gimlet, lib, write):
    write("main.cpp", """
        namespace { struct Local {}; }
        void (*choice(int))();
        int main(int n, char **) { try { choice(n)(); } catch (Local &) {} }
        """)
    report = gimlet.json("throws", "main.cpp", "--", "-Llib", "-lclang")
    assert "int" in aborts(report) and "dead-catch" not in rules(report)


UNKNOWN = """
    void mystery(), guarded(), promised() noexcept, plug(), needy();
    int calm(int);
    int main(int n, char **) {
        mystery();
        mystery();
        try { guarded(); } catch (...) {}
        promised();
        calm(n);
        plug();
        needy();
        asm volatile("nop");
        asm volatile("call elsewhere");
    }
    """


def test_unknown_calls_in_every_format(gimlet, lib, write):
    main = write("main.cpp", UNKNOWN)
    arguments = ["main.cpp", "--", "-Llib", "-lmany"]
    findings = gimlet.json("throws", *arguments)["findings"]
    lines = [4, line_of(main, "    plug()"), line_of(main, "    needy()"), line_of(main, "elsewhere")]
    assert [(found["rule"], found["line"]) for found in findings] == [("unknown-call", n) for n in lines]
    assert "'mystery' is unknown" in findings[0]["message"] and "-lNAME" in findings[0]["message"]
    assert "'plug' of libmany.so cannot be followed" in findings[1]["message"]
    assert "calls 'absent', which is unknown" in findings[2]["message"]

    text = gimlet("throws", *arguments)
    assert text.returncode == 1 and "4 unknown calls" in text.stdout
    assert all(finding["message"] in text.stdout for finding in findings)
    run, = json.loads(gimlet("throws", "--format=sarif", *arguments).stdout)["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["unknown-call"] * 4
    assert "unknown-call" in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert gimlet("throws", "--unknown=quiet", *arguments).returncode == 0


def test_excluded_units_are_quiet(gimlet, write):
    write("main.cpp", "void left_out(), mystery();\nint main() {\nleft_out();\nmystery();\n}\n")
    write("vendor.cpp", "void left_out() { throw 1; }\n")
    report = gimlet.json("throws", "main.cpp", "vendor.cpp", "--exclude", "*vendor.cpp")
    assert [(finding["rule"], finding["line"]) for finding in report["findings"]] == [("unknown-call", 4)]


@pytest.mark.parametrize("name, cause", [("libone.so", "cut short"), ("libmembers.a", "cut short"),
                                         ("libforeign.so", "not for x86-64"), ("libempty.so", "no ELF file")])
def test_unreadable_library_is_named_and_unknown(gimlet, lib, name, cause):
    path = lib / name
    if name == "libforeign.so":
        subprocess.run(["g++", "-m32", "-fPIC", "-shared", "-nostdlib", "one.cpp", "-o", name], cwd=lib,
                       check=True)
    else:
        path.write_bytes(path.read_bytes()[:-600] if path.exists() else b"")
    for other in lib.glob("lib*"):
        if other != path:
            other.unlink()
    done = gimlet("throws", "main.cpp", "--format=json", "--", "-Llib", f"-l:{name}")
    report = json.loads(done.stdout)
    assert done.returncode == 1 and rules(report) == ["unknown-call"]
    note, = done.stderr.splitlines()
    assert name in note and cause in note
    assert [Path(entry["file"]).name for entry in report["libraries"] if entry["fault"]] == [name]


@pytest.mark.parametrize("flags", ["-fPIC -shared -o liblarge.so", "-fno-pic -c -o large.o"])
def test_large_code_model_is_unknown(gimlet, lib, write, flags):
    write("main.cpp", CALLS_TWO)
    subprocess.run(["g++", "-O2", "-mcmodel=large", "two.cpp", *flags.split()], cwd=lib, check=True)
    if "-c" in flags.split():
        subprocess.run(["ar", "rc", "liblarge.a", "large.o"], cwd=lib, check=True)
    for name in ["libtwo.so", "libmembers.a"]:  # which have the function too
        (lib / name).unlink()
    assert rules(gimlet.json("throws", "main.cpp", "--", "-Llib", "-llarge", "-lone")) == ["unknown-call"]


def test_archive_whose_index_lacks_names(gimlet, write):
    header = "!<arch>\n" + "/".ljust(48) + "16".ljust(10) + "`\n"
    write("libbad.a", header + "\0\0\0\2" + "\0\0\0T" * 2 + "name")
    done = gimlet("throws", "libbad.a")
    assert done.returncode == 2 and "cut short" in done.stderr


def test_unreadable_library_alone_is_an_error(gimlet, lib):
    (lib / "libone.so").write_bytes((lib / "libone.so").read_bytes()[:-600])
    done = gimlet("throws", "lib/libone.so")
    assert done.returncode == 2 and "libone.so" in done.stderr


def test_cache_goes_by_content_and_survives_damage(gimlet, lib, tmp_path):
    def run(folder="lib"):
        return gimlet.json("throws", "main.cpp", "--cache", "cache", "--", f"-L{folder}", "-lone")

    def entries():
        return {path: path.read_bytes() for path in (tmp_path / "cache").glob("*.code")}

    first, stored = run(), entries()
    assert stored and aborts(first) == {"One"}
    assert run() == first
    shutil.copytree(lib, tmp_path / "copy")
    assert aborts(run("copy")) == {"One"} and entries() == stored
    for damage in [lambda data: data[:len(data) // 2], lambda data: data[:20] + bytes(len(data) - 20)]:
        for path, data in stored.items():
            path.write_bytes(damage(data))
        assert run() == first and entries() == stored
    shutil.copy(lib / "libother.so", lib / "libone.so")
    assert aborts(run()) == {"char"}


def test_paths_are_folded_unless_explained(gimlet, lib, write):
    write("system/part.h", """
        namespace part { int two(int); }
        inline int inner(int n) { return part::two(n); }
        inline int outer(int n) { return inner(n); }
        """)
    write("main.cpp", "#include <part.h>\nint main(int n, char **) { return outer(n); }\n")
    flags = ["--", "-isystem", "system", "-Llib", "-ltwo"]
    finding, = gimlet.json("throws", "main.cpp", *flags)["findings"]
    messages = [step["message"] for step in finding["path"]]
    assert "'One' is thrown in 'part::one' of libone.so, 4 calls down" in messages
    assert {Path(step["file"]).name for step in finding["path"]} == {"main.cpp"}
    whole = gimlet("throws", "main.cpp", "--explain", "main.cpp:2", *flags).stdout
    steps = ["is thrown in 'part::one' of libone.so", "leaves 'part::two' of libtwo.so",
             "in 'inner'", "in 'outer'"]
    positions = [whole.index(step) for step in steps]
    assert positions == sorted(positions)


def test_no_library_is_run(gimlet, lib, tmp_path):
    assert gimlet("wrap", "g++", "main.cpp", "-Llib", "-lruns", "-Wl,-rpath,$ORIGIN/lib").returncode == 0
    for arguments in [["main.cpp", "--", "-Llib", "-lruns"], ["lib/libruns.so"], ["a.out"]]:
        assert read(gimlet.json("throws", *arguments)) == {"libruns.so"}
    assert not list(tmp_path.rglob("ran"))
    subprocess.run(["./a.out"], cwd=tmp_path, check=False)
    assert (tmp_path / "ran").exists()
