"""`gimlet wrap`, and the binaries that it builds as inputs."""

import os
import re
import shutil
import signal
import subprocess

import pytest

about_the_plugin = pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1",
                                      reason="exercises the plugin and the build tools")

SOURCES = {
    "main.cpp": "void risky(int);\nint main(int n, char **) { risky(n); }\n",
    "risky.cpp": "void risky(int n) { if (n) throw 1; }\n",
    "safe.cpp": "void risky(int) {}\n",
    "spare.cpp": "void spare() { throw 2; }\n",
}
BOTH = ["main.cpp", "risky.cpp"]

# Mangling a local type, a static local or a caught type ahead of its turn would renumber symbols.
TEMPLATES = """
    #include <utility>
    #include <typeinfo>
    namespace { struct Hidden { virtual ~Hidden() {} }; }
    template <class T> struct Base { virtual T get() { static T kept; return kept; } virtual ~Base() {} };
    template <class T> struct Both : Hidden, virtual Base<T> { T get() override { throw this; } };
    template <class F> auto twice(F f) {
        try { f(); } catch (Both<long> *) {} catch (const std::bad_cast &) { throw; }
        return [f] { struct Local { int n; }; static Local local; local.n++; return f(); };
    }
    template <int... N> long sum(std::integer_sequence<int, N...>) {
        return (twice([] { return Both<long>().get() + N; })() + ...);
    }
    inline int locals() {
        { struct Same { int a; }; twice([] { return Same{1}; }); }
        { struct Same { long b; }; return twice([] { return Same{2}; })().b; }
    }
    thread_local Both<char> per_thread;
    long all() { return sum(std::make_integer_sequence<int, 3>()) + locals() + per_thread.get(); }
"""
STATICS = """
    int a(void) { static int unused[2], n; return n++; }
    int b(void) { static int n; { static int n; n++; } return n++ + a(); }
"""


@pytest.fixture
def sh(gimlet, write, tmp_path):
    """Runs a command that must succeed among the sources, with gimlet on the path."""
    for name, text in SOURCES.items():
        write(name, text)
    path = {"PATH": f"{gimlet.binary.parent}:{os.environ['PATH']}", "CCACHE_DIR": f"{tmp_path}/ccache"}

    def run(command, *more, cwd=tmp_path, **options):
        done = subprocess.run([*command.split(), *more], cwd=cwd, env={**os.environ, **path}, text=True,
                              capture_output=True, timeout=120, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr
    return run


def programs(gimlet, *inputs):
    report = gimlet.json("throws", *inputs)
    assert report["clashes"] == []
    return sorted(sorted(map(os.path.basename, program["units"])) for program in report["programs"])


def refusal(done):
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


@about_the_plugin
@pytest.mark.parametrize("flags", ["-O0", "-O2 -g -frecord-gcc-switches"])
@pytest.mark.parametrize("name, text", [("t.cpp", TEMPLATES), ("t.c", STATICS)], ids=["c++", "c"])
def test_generated_code_is_unchanged(sh, write, tmp_path, flags, name, text):
    write(name, text)
    messages = sh(f"gcc -Wall {flags} -S {name} -o plain.s")
    assert sh(f"gimlet wrap gcc -Wall {flags} -S {name} -o wrapped.s") == messages
    rest, count = re.subn(r'\t\.pushsection \.gimlet,""\n(\t\.ascii .*\n)+\t\.popsection\n', "",
                          (tmp_path / "wrapped.s").read_text())
    assert count == 1 and rest == (tmp_path / "plain.s").read_text()
    for kind in ("plain", "wrapped"):
        sh(f"gcc -c {kind}.s")
        sh(f"objcopy --remove-section .gimlet {kind}.o")
    assert (tmp_path / "wrapped.o").read_bytes() == (tmp_path / "plain.o").read_bytes()


@about_the_plugin
def test_dumps_are_not_written_twice(sh, tmp_path):
    for prefix, name in (("", "plain"), ("gimlet wrap", "wrapped")):
        sh(f"{prefix} g++ -pipe -c risky.cpp -fdump-tree-lower={name}.txt")
    assert (tmp_path / "wrapped.txt").read_text() == (tmp_path / "plain.txt").read_text()


def test_binary_gives_what_its_sources_give(gimlet, sh, write):
    write("s.f90", "subroutine s(x)\n  x = 2 * x\nend\n")
    sh("gimlet wrap g++ main.cpp risky.cpp -o app")
    sh("gimlet wrap gfortran -c s.f90")
    for command, binary, sources in [("throws", "app", BOTH), ("net", "app", BOTH), ("show", "app", BOTH),
                                     ("recover", "s.o", ["s.f90"])]:
        ours, expected = gimlet(command, binary), gimlet(command, *sources)
        assert expected.stdout and (ours.returncode, ours.stdout) == (expected.returncode, expected.stdout)
    assert "before optimisation only" in refusal(gimlet("recover", "s.o", "--after", "optimized"))
    assert gimlet("extract", "app", "-o", "app.gim").returncode == 0
    assert programs(gimlet, "app.gim", "app") == programs(gimlet, "app", "app.gim") == [BOTH]


@about_the_plugin
@pytest.mark.parametrize("flags, links", [
    ("-ffunction-sections", ["-Wl,--gc-sections -s", "-fuse-ld=gold -Wl,--gc-sections", "-no-pie", "-r"]),
    ("-O2 -flto", ["-O2 -flto -Wl,--gc-sections"]),
    ("-O2 -flto -ffat-lto-objects", ["-O2 -flto", "-fno-lto"]),
])
def test_units_survive_linking(gimlet, sh, flags, links):
    sh(f"gimlet wrap g++ {flags} -c main.cpp risky.cpp")
    assert programs(gimlet, "main.o", "risky.o") == [BOTH]
    for link in links:
        sh(f"gimlet wrap g++ {link} main.o risky.o -o app")
        sh("strip --strip-unneeded app")
        assert programs(gimlet, "app") == [BOTH], link


def test_linker_chooses_the_programs(gimlet, sh):
    sh("gimlet wrap g++ -fPIC -c", *SOURCES)
    sh("ar rc lib.a risky.o spare.o")
    sh("g++ main.o lib.a -o app")
    sh("g++ main.o safe.o spare.o -o other")
    sh("g++ -shared risky.o -Wl,-soname,librisky.so.1 -o librisky.so")
    sh("g++ -shared safe.o -o libsafe.so")
    sh("g++ main.o -L. -lrisky -o dynamic")
    assert programs(gimlet, "app") == [BOTH]
    assert programs(gimlet, "app", "other") == [BOTH, ["main.cpp", "safe.cpp", "spare.cpp"]]
    assert programs(gimlet, "main.o", "app", "lib.a") == [BOTH, ["spare.cpp"]]
    assert programs(gimlet, "app", "safe.o") == [BOTH, ["safe.cpp"]]
    assert programs(gimlet, "libsafe.so", "dynamic", "librisky.so") == [BOTH, ["safe.cpp"]]
    assert programs(gimlet, "libsafe.so", "librisky.so") == [["risky.cpp"], ["safe.cpp"]]
    assert programs(gimlet, "main.o", "librisky.so") == programs(gimlet, "app", "dynamic", "librisky.so")
    assert programs(gimlet, "app", "other", "--exclude", "risky.cpp") == [
        ["main.cpp"], ["main.cpp", "safe.cpp", "spare.cpp"]]
    assert [gimlet("throws", name).returncode for name in ("app", "other")] == [1, 0]


def test_archives_and_code_that_was_not_wrapped(gimlet, sh, tmp_path):
    (tmp_path / "out").mkdir()
    sh("gimlet wrap g++ -c risky.cpp -o a_name_longer_than_sixteen.o")
    sh("g++ -c main.cpp")
    for mode, name in (("rc", "out/full.a"), ("rcT", "out/thin.a")):
        sh(f"ar {mode} {name} a_name_longer_than_sixteen.o main.o")
        assert programs(gimlet, name) == [["risky.cpp"]]
        assert re.search(r"not compiled with `gimlet wrap`: \S*main.o\);", gimlet("throws", name).stderr)
        (tmp_path / "out/cut.a").write_bytes((tmp_path / name).read_bytes()[:-30])
        assert "damaged" in refusal(gimlet("throws", "out/cut.a"))
    sh("g++ main.o out/full.a -o app")
    assert "app: its main was not compiled with `gimlet wrap`" in gimlet("throws", "app").stderr
    assert "main.o: has no section .gimlet" in refusal(gimlet("throws", "main.o"))
    (tmp_path / "main.o").unlink()
    assert "thin.a(../main.o): cannot read" in refusal(gimlet("throws", "out/thin.a"))


def test_padding_is_skipped_and_damage_refused(gimlet, sh, tmp_path):
    sh("gimlet wrap g++ -c main.cpp risky.cpp")
    for name in ("main", "risky"):
        sh(f"objcopy --dump-section .gimlet={name}.bin {name}.o")
    first, second = ((tmp_path / name).read_bytes() for name in ("main.bin", "risky.bin"))

    def with_section(contents):
        (tmp_path / "new.bin").write_bytes(contents)
        sh("objcopy --update-section .gimlet=new.bin main.o new.o")
        return "new.o"
    assert programs(gimlet, with_section(first + bytes(5) + second + bytes(3))) == [BOTH]
    for contents in (first + second[:-1], first + b"x", first[:60] + bytes(20) + first[80:]):
        assert re.search("new.o: damaged.*gimlet wrap", refusal(gimlet("throws", with_section(contents))))
    for size in (4, 100, -1):
        (tmp_path / "cut.o").write_bytes((tmp_path / "main.o").read_bytes()[:size])
        assert "cut.o: damaged" in refusal(gimlet("throws", "cut.o"))
    assert "needs libclang's" in refusal(gimlet("allocs", "main.o"))


def test_every_way_to_name_a_source(gimlet, sh, write):
    write("flags", "-c 'risky.cpp' -o response.o")
    write("data.c", "int only_data = 1;\n")
    write("pre.h", "inline void fail() { throw 3; }\n")
    write("user.cpp", "int main() { fail(); }\n")
    sh("gimlet wrap g++ @flags")
    sh("gimlet wrap gimlet wrap gcc -c data.c")
    assert programs(gimlet, "response.o", "data.o") == [["data.c", "risky.cpp"]]
    sh("gimlet wrap g++ -xc++ -c - -o piped.o", input="int main() { throw 1; }")
    assert gimlet("throws", "piped.o").returncode == 1
    sh("gimlet wrap g++ -x c++-header pre.h")
    assert "! ./pre.h.gch" in sh("gimlet wrap g++ -H -include pre.h -c user.cpp")
    assert gimlet("throws", "user.o").returncode == 1
    assert gimlet("throws", *BOTH, env={"CXX": f"{gimlet.binary} wrap g++"}).returncode == 1


def test_the_rest_passes_through(gimlet, sh, write):
    write("a.s", "nop\n")
    for arguments in ("--version", "-E main.cpp", "-MM main.cpp", "-v", "-fsyntax-only main.cpp"):
        assert sh(f"gimlet wrap g++ {arguments}") == sh(f"g++ {arguments}")
    assert sh("gimlet wrap echo -c a.s -o b.c @none") == "-c a.s -o b.c @none\n"
    write("bad.cpp", "void f() { asm(\"\" : \"r\"(f)); }\nint x = y;\n")
    done = gimlet("wrap", "g++", "-c", "bad.cpp")
    assert done.returncode == 1 and "gimlet" not in done.stderr
    assert gimlet("wrap", "sh", "-c", "exit 7").returncode == 7
    assert subprocess.run([gimlet.binary, "wrap", "sh", "-c", "kill $$"]).returncode == -signal.SIGTERM


def test_compiler_without_the_plugin_is_refused(gimlet, write):
    write("old", "#!/bin/sh\necho 'gcc version 4.9.2' >&2\n").chmod(0o755)
    assert "has no plugin" in refusal(gimlet("wrap", "./old", "-c", "a.c"))
    assert "is Clang" in refusal(gimlet("wrap", "clang++", "-c", "a.cpp"))
    assert "name the compiler" in refusal(gimlet("wrap"))
    assert "cannot run absent" in refusal(gimlet("wrap", "absent", "a.o"))


@about_the_plugin
@pytest.mark.parametrize("compiler", ["gimlet wrap ccache g++", "ccache gimlet wrap g++"])
def test_make_with_ccache(gimlet, sh, write, tmp_path, compiler):
    write("Makefile", "app: main.o risky.o\n\t$(CXX) $^ -o $@\n")
    sh("ccache g++ -c -o main.o main.cpp")
    for _ in range(2):
        sh("make -B", f"CXX={compiler}")
        assert programs(gimlet, "app") == [BOTH]
    assert "direct_cache_hit\t2\n" in sh("ccache --print-stats") or \
        "preprocessed_cache_hit\t2\n" in sh("ccache --print-stats")
    if compiler.startswith("gimlet"):
        (tmp_path / "copy").mkdir()
        shutil.copy(tmp_path / "risky.cpp", tmp_path / "copy")
        sh(f"{compiler} -c -o risky.o risky.cpp", cwd=tmp_path / "copy")
        assert gimlet.json("throws", "copy/risky.o")["throws"][0]["file"].endswith("copy/risky.cpp")


@about_the_plugin
def test_cmake_with_ninja(gimlet, sh, write):
    write("CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.25)
        project(p CXX)
        add_library(parts STATIC risky.cpp spare.cpp)
        add_executable(app main.cpp)
        target_link_libraries(app parts)
    """)
    sh("cmake -S . -B out -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=gimlet;wrap")
    sh("ninja -C out")
    assert programs(gimlet, "out/app") == [BOTH]
    assert "no work to do" in sh("ninja -C out")
