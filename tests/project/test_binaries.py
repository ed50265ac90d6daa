"""What a binary lacks, and the libraries that it needs."""

import os
import shutil
import subprocess

import pytest

SOURCES = {
    "main.cpp": "void risky(int);\nint main(int n, char **) { risky(n); }\n",
    "risky.cpp": "void risky(int n) { if (n) throw 1; }\n",
    "safe.cpp": "void risky(int) {}\n",
    "start.cpp": "static struct S { S() { throw 7; } } s;\n",
    "outer.cpp": "void inner(int);\nvoid risky(int n) { inner(n); }\n",
    "inner.cpp": "void inner(int n) { if (n) throw 1; }\nvoid unused() noexcept { inner(1); }\n",
}

# It draws on libc_nonshared and libgcc, and has thunks, clones and an initialiser.
DEMANDING = """
    extern "C" int atexit(void (*)()), pthread_atfork(void (*)(), void (*)(), void (*)());
    struct A { virtual int f() { return 1; } virtual ~A() {} };
    struct B { virtual int g() { return 2; } virtual ~B() {} };
    struct C : A, virtual B { C(); int g() override { return 3; } };
    C::C() {}
    static C global;
    thread_local C own;
    static void hook() {}
    __attribute__((target_clones("avx", "default"))) int cloned(int n) { return n * 2; }
    int main(int n, char **) {
        atexit(hook);
        pthread_atfork(hook, hook, hook);
        volatile __int128 wide = n;
        try { if (n > 5) throw global; } catch (B &b) { return b.g(); }
        return wide / 3 + __builtin_cpu_supports("avx") + own.g() + cloned(n);
    }
"""


@pytest.fixture
def sh(gimlet, write, tmp_path):
    """Runs commands that must succeed among the sources; `wrap` stands for g++ under gimlet."""
    for name, text in SOURCES.items():
        write(name, text)

    def run(*commands):
        for command in commands:
            first, *rest = command.split()
            words = [gimlet.binary, "wrap", "g++", "-fPIC"] if first == "wrap" else [first]
            subprocess.run([*words, *rest], cwd=tmp_path, check=True)
    return run


def gaps(gimlet, *inputs, **options):
    return {gap["kind"]: gap["names"] for gap in gimlet.json("throws", *inputs, **options)["gaps"]}


@pytest.mark.parametrize("link", ["", "-no-pie", "-shared", "-r", "-static", "-fuse-ld=gold"])
def test_object_without_wrap_is_named(gimlet, sh, link):
    sh("wrap -c main.cpp safe.cpp", "g++ -fPIC -c start.cpp", f"g++ {link} main.o safe.o start.o -o out")
    assert gaps(gimlet, "out") == {"unwrapped": ["start.cpp"]}
    assert gimlet.json("throws", "out")["incomplete"]
    done = gimlet("throws", "out")
    assert "start.cpp" in done.stderr and "incomplete" in done.stdout
    for form in ("sarif", "html"):
        assert "start.cpp" in gimlet("throws", "out", "--format", form).stdout


def test_partly_wrapped_member_and_namesake(gimlet, sh, write):
    write("other/safe.cpp", SOURCES["start.cpp"])
    sh("wrap -c safe.cpp", "g++ -c other/safe.cpp -o other.o", "ld -r safe.o other.o -o both.o",
       "ar rc lib.a both.o other.o")
    assert gaps(gimlet, "lib.a") == {"unwrapped": ["lib.a(other.o)", "safe.cpp"]}


def test_object_that_was_stripped_before_linking(gimlet, sh):
    sh("wrap -c main.cpp risky.cpp", "g++ -c start.cpp", "strip -g start.o",
       "g++ main.o risky.o start.o -o app")
    assert "the initialisers in the unit of start" in gaps(gimlet, "app")["unwrapped"]


def test_stripped_files_say_what_they_can(gimlet, sh):
    sh("wrap -c main.cpp safe.cpp", "g++ -fPIC -c inner.cpp start.cpp",
       "g++ -s main.o safe.o -o whole", "g++ -s main.o safe.o start.o -o app",
       "g++ -s -shared safe.o inner.o -o lib.so",
       "g++ main.o safe.o start.o -o kept", "strip --keep-file-symbols kept")
    assert gaps(gimlet, "whole") == {"stripped": ["whole"]}
    assert not gimlet.json("throws", "whole")["incomplete"]
    assert gaps(gimlet, "app") == {"stripped": ["app"], "unwrapped": ["a caller of __cxa_throw"]}
    assert sorted(gaps(gimlet, "lib.so")["unwrapped"]) == ["inner", "unused"]
    assert gaps(gimlet, "kept") == {"unwrapped": ["start.cpp"]}


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
def test_link_time_optimised_object_without_wrap(gimlet, sh, flags):
    sh(f"wrap {flags} -flto -c main.cpp safe.cpp", f"g++ {flags} -flto -c start.cpp",
       f"g++ {flags} -flto main.o safe.o start.o -o app")
    assert "unwrapped" in gaps(gimlet, "app")


@pytest.mark.parametrize("flags, links", [
    ("-O0", ["", "-shared", "-r", "-static", "-static-pie", "-static-libstdc++ -static-libgcc", "-rdynamic",
             "-fuse-ld=gold", "-fuse-ld=gold -static-libgcc", "-Ofast -pg -no-pie"]),
    ("-O2 -ffunction-sections -fdata-sections",
     ["-Wl,--gc-sections", "-fuse-ld=gold -Wl,--gc-sections,--icf=all"]),
    ("-O2 -g -flto", ["-O2 -g -flto", "-shared -flto", "-flto -flto-partition=max"]),
    ("-O0 -flto", ["-flto"]),
    ("--coverage", ["--coverage"]),
    ("-fsanitize=address", ["-fsanitize=address"]),
])
def test_no_false_alarm(gimlet, sh, write, flags, links):
    write("all.cpp", DEMANDING)
    sh(f"wrap {flags} -c all.cpp safe.cpp")
    assert gaps(gimlet, "all.o", "safe.o") == {}
    for link in links:
        sh(f"g++ {link} all.o safe.o -o out")
        assert gaps(gimlet, "out") == {}, link


@pytest.mark.skipif(not shutil.which("llvm-strip"), reason="needs llvm-strip")
def test_llvm_strip(gimlet, sh):
    sh("wrap main.cpp risky.cpp -o app", "llvm-strip app -o bare", "llvm-strip --keep-section=.gimlet app")
    done = gimlet("throws", "bare")
    assert done.returncode == 2 and "`llvm-strip --keep-section=.gimlet`" in done.stderr
    assert gimlet("throws", "app").returncode == 1


def aborts(gimlet, *inputs, **options):
    findings = gimlet.json("throws", *inputs, **options)["findings"]
    return [finding["rule"] for finding in findings] == ["terminate-uncaught"]


@pytest.mark.parametrize("outer, app, is_found", [
    ("-Wl,-rpath,$ORIGIN/deep", "-Wl,-rpath,/nowhere:${ORIGIN}/../lib", True),
    ("", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib:$ORIGIN/../lib/deep", True),
    ("", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/../lib:$ORIGIN/../lib/deep", False),
    ("-Wl,--enable-new-dtags,-rpath,/nowhere",
     "-Wl,--disable-new-dtags,-rpath,$ORIGIN/../lib:$ORIGIN/../lib/deep", False),
])
def test_libraries_are_found_where_the_loader_finds_them(gimlet, sh, tmp_path, outer, app, is_found):
    sh("mkdir -p bin lib/deep", "wrap -shared inner.cpp -o lib/deep/libinner.so",
       f"wrap -shared outer.cpp -Llib/deep -linner {outer} -o lib/libouter.so",
       f"wrap main.cpp -Llib -louter -Wl,-rpath-link,lib/deep {app} -o bin/app", "ln -s bin/app link")
    assert (subprocess.run([tmp_path / "link"], capture_output=True).returncode < 0) == is_found
    assert aborts(gimlet, "link") == is_found
    assert gaps(gimlet, "link") == ({} if is_found else {"missing-library": ["libinner.so"]})
    assert aborts(gimlet, "link", "lib/deep/libinner.so")
    assert aborts(gimlet, "link", env={"LD_LIBRARY_PATH": "lib/deep"})


def test_needed_library_has_no_entry_points(gimlet, sh):
    sh("wrap -shared inner.cpp -o libinner.so",
       "wrap -shared outer.cpp -L. -linner -Wl,-rpath,$ORIGIN -o libouter.so")
    for read in ("libinner.so", "inner.cpp"):
        assert gimlet("throws", "libouter.so", "-o", read).returncode == 2
    for options in ([], ["--library"]):
        report = gimlet.json("throws", "libouter.so", *options)
        units = [sorted(map(os.path.basename, p["units"])) for p in report["programs"]]
        assert units == [["inner.cpp", "outer.cpp"]]
        assert report["findings"] == []


def test_each_program_gets_its_own_library_of_a_name(gimlet, sh):
    for name in ("risky", "safe"):
        sh(f"mkdir {name}", f"wrap -shared {name}.cpp -o {name}/libx.so",
           f"wrap main.cpp -L{name} -lx -Wl,-rpath,$ORIGIN -o {name}/app")
    programs = gimlet.json("throws", "safe/app", "risky/app", "safe/libx.so")["programs"]
    assert sorted(sorted(program["units"]) for program in programs) == [
        ["main.cpp", "risky.cpp"], ["main.cpp", "safe.cpp"]]


def test_needed_library_without_units(gimlet, sh):
    sh("mkdir full", "wrap -shared risky.cpp -o full/libx.so", "g++ -shared -fPIC risky.cpp -o libx.so",
       "wrap main.cpp -L. -lx -Wl,-rpath,$ORIGIN -o app")
    assert aborts(gimlet, "app") and gaps(gimlet, "app") == {}
    assert "libx.so" in [os.path.basename(read["file"]) for read in gimlet.json("throws", "app")["libraries"]]
    # Only `throws` and `net` read machine code.
    assert "libx.so" in gimlet("show", "app").stderr
    assert aborts(gimlet, "app", "full/libx.so") and gaps(gimlet, "app", "full/libx.so") == {}


def test_library_with_an_interpreter(gimlet, sh, write):
    write("interp.cpp", 'extern const char interp[] __attribute__((section(".interp"))) = "/lib/ld.so";\n')
    sh("wrap -shared risky.cpp interp.cpp -o libx.so", "wrap main.cpp -L. -lx -o app")
    assert aborts(gimlet, "app", "libx.so")
    assert gimlet("throws", "libx.so").stderr == ""
