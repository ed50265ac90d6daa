"""Flags and prefixes mean what they mean to the compiler, which is the oracle wherever it can be."""

import os
import re
import shlex
import subprocess

import pytest

DRIVERS = {"gcc": "a.c", "g++": "a.cc", "gfortran": "a.F90"}
# These print something and compile nothing.
QUERIES = re.compile(r"--(print-(?!missing)|help|target-help|version|completion)")


def run(*argv, **options):
    return subprocess.run(argv, env={**os.environ, "LC_ALL": "C"}, text=True, capture_output=True, **options)


def options_of(driver):
    """The options that GCC's plugin headers list, except the -f, -m and -W families."""
    folder = run(driver, "-print-file-name=plugin").stdout.strip()
    with open(f"{folder}/include/options.h", encoding="utf-8") as header:
        names = set(re.findall(r"OPT_.*/\* (-\S+) \*/", header.read()))
    return sorted(name for name in names if not re.match(r"-[fmW]|--param|-std=|-g(?!nat)", name)
                  and not QUERIES.match(name) and not name.endswith("=")) + ["-fintrinsic-modules-path"]


def decoded(driver, *words):
    """The options as the driver understands them, or None if it refuses them."""
    done = run(driver, "-###", "-S", "-xc", "/dev/null", *words)
    found = re.search("^COLLECT_GCC_OPTIONS=(.*)", done.stderr, re.M)
    return shlex.split(found[1]) if found and "error:" not in done.stderr else None


@pytest.mark.parametrize("driver", DRIVERS)
def test_the_options_that_take_a_value_are_gccs(gimlet, driver):
    def gimlet_wants_value(flag):
        return "lacks its value" in gimlet("show", "missing.c", "--", flag).stderr

    names = [*options_of(driver), "--param", "--def", "--include-directory-a", "--sysr", "--lang", "--for-l"]
    answers = {name: run(driver, "-###", name).stderr for name in names}
    # A value that must be joined is missing even if a word follows.
    wanted = {name for name, answer in answers.items()
              if "missing" in answer and "missing" not in run(driver, "-###", name, "c").stderr}
    assert len(wanted) > 50
    known = [name for name, answer in answers.items() if "unrecognized" not in answer]
    assert {name for name in known if gimlet_wants_value(name)} == wanted - {"-MD", "-MMD"}


def test_long_options_are_read_as_their_short_forms(gimlet, source, compiler, database):
    source("a.c")
    logger = compiler("exit 1")
    forms = [["--std", "c99"], ["--machine", "32"], ["--machine-32"], ["--machine=no-sse"], ["--openmp"],
             ["--no-builtin"], ["--warn-no-narrowing"], ["--optimize=2"], ["--debug=3"], ["--syntax-only"]]
    for name in options_of("gcc"):
        if name.startswith("--"):
            value = "c" if name == "--language" else "/dev/null" if name == "--specs" else "val"
            forms += [[name, value], [f"{name}={value}"], [name[:-1], value]]
    pairs = []
    for form in forms:
        options = decoded("gcc", *form)
        if options and not QUERIES.match(form[0]):
            pairs.append((form, options))
    assert len(pairs) > 100

    def passed_on(commands):
        database(*({"file": "a.c", "arguments": [str(logger.path), *words, f"-DCASE={number}", "a.c"]}
                   for number, words in enumerate(commands)))
        logger.log.write_text("")
        gimlet("show", "-p", ".", "--keep-going", "-j", "1")
        calls = {}
        for call in logger.calls():
            for at, word in enumerate(call):
                if word.startswith("-DCASE="):
                    calls.setdefault(int(word[7:]), call[1 if call[0] == "-E" else 0:at])
        return [calls[number] for number in range(len(commands))]

    given = passed_on([["-S", "-xc", *form] for form, _ in pairs])
    wanted = passed_on([options for _, options in pairs])
    for (form, _), long, short in zip(pairs, given, wanted):
        assert set(decoded("gcc", *long)) == set(decoded("gcc", *short)), form


@pytest.mark.parametrize("flags, condition", [
    ("--include-directory-after . -DON", "defined ON"),
    ("--def ON", "defined ON"),
    ("--for-linker -DON", "!defined ON"),
    ("-Wp,--define-macro,ON", "defined ON"),
    ("--std c99", "__STDC_VERSION__ == 199901"),
    ("--optimize=s", "defined __OPTIMIZE_SIZE__"),
    ("-fsanitize=undefined,address", "defined __SANITIZE_ADDRESS__"),
    ("--sanitize=thread", "defined __SANITIZE_THREAD__"),
    ("-fsanitize=address -fno-sanitize=all", "!defined __SANITIZE_ADDRESS__"),
    ("-pthread", "defined _REENTRANT"),
    ("-fopenmp", "_OPENMP >= 201511 && defined _REENTRANT"),
    ("-fopenacc", "defined _OPENACC"),
    ("-fstack-protector-strong -fexceptions", "defined __SSP_STRONG__ && defined __EXCEPTIONS"),
    ("-O1", "__GNUC__ >= 5 && !defined __clang__"),
])
def test_both_exporters_see_what_gcc_compiles(gimlet, load, write, database, tmp_path, flags, condition):
    write("a.c", f"#if {condition}\nvoid seen(void) {{}}\n#endif\n")
    assert "seen" in run("gcc", *flags.split(), "-E", "a.c", cwd=tmp_path).stdout
    database(f"gcc {flags} -c a.c")
    assert load("-p", ".").functions == ["seen"]
    assert gimlet("extract", "--clang", "-p", ".", "-o", "a.gim").returncode == 0
    assert load("a.gim").functions == ["seen"]


@pytest.mark.parametrize("command", [
    "g++ -Werror -Wno-error=narrowing", "g++ --warn-no-narrowing", "clang++ -Wno-c++11-narrowing",
    "clang++ -Wno-error=c++11-narrowing -Wno-error=unused-private-field",
    "clang++ -Wno-narrowing -target armv7-linux-gnueabihf -mcpu=cortex-a9 -mfpu=neon -march=armv7-a -mthumb"])
def test_errors_that_the_build_turns_off(load, write, database, command):
    write("a.cc", "void a() { char c{300}; }\n")
    database(f"{command} -c a.cc")
    assert load("-p", ".").functions == ["a"]


@pytest.mark.parametrize("exporter", [[], ["--clang"]])
@pytest.mark.parametrize("prefix, outer, seen", [
    ("CPATH=one", "two", "one"), ("env A=b CPATH=one ccache", "two", "one"),
    ("/usr/bin/env -u CPATH", "two", "last"), ("env --unset=CPATH --", "two", "last"),
    ("env -i", "two", "last"),
    ("cmake -E env CPATH=one", "two", "one"), ("env -C one CPATH=.", "two", "one"),
    ("LC_ALL=de_DE DEPENDENCIES_OUTPUT=a.d", "two", "two")])
def test_prefixes_take_effect(gimlet, load, write, database, tmp_path, exporter, prefix, outer, seen):
    for name in "one", "two", "last":
        write(f"{name}/name.h", f"#define NAME {name}\n")
    path = write("a.c", "#include <name.h>\nvoid NAME(void) {}\n")
    database(f"{prefix} gcc -idirafter last -c {path}")
    done = gimlet("extract", *exporter, "-p", ".", "-o", "a.gim", env={"CPATH": outer})
    assert done.returncode == 0, done.stderr
    assert load("a.gim").functions == [seen] and not (tmp_path / "a.d").exists()


def test_prefixes_tell_units_apart_and_find_the_compiler(load, write, database, compiler, outside):
    write("a.c", "void NAME(void) {}\n")
    compiler('set -- "$@" -DNAME=$WHICH', name="own-gcc")
    database(*(f"PATH={outside}:/usr/bin WHICH={name} own-gcc -c a.c" for name in ("one", "two")))
    assert load("-p", ".").functions == ["one", "two"]
    assert load("a.c", env={"CC": f"env WHICH=three {outside}/own-gcc"}).functions == ["three"]


def test_an_env_that_is_not_understood_is_refused(load, source, database):
    source("a.c")
    database("env -S 'gcc -DON' -c a.c")
    assert "its compiler env is not GCC" in load("-p", ".", status=2).stderr


def test_response_file_with_a_byte_order_mark(load, source, write, database):
    source("a.c", "NAME")
    write("flags", "\ufeff--define-macro\r\nNAME=marked\r\n")
    database("clang @flags -c a.c")
    assert load("-p", ".").functions == ["marked"]


@pytest.fixture
def holds(gimlet, write, database):
    """Exports a unit with libclang, which must find the C condition true."""
    def export(command, condition="1", head="", flags=(), status=0):
        write("a.c", f'{head}\n_Static_assert({condition}, "");\n')
        database(f"{command} -c a.c")
        done = gimlet("extract", "--clang", "-p", ".", "-o", "a.gim", "--", *flags)
        assert done.returncode == status, done.stderr
        return done.stderr
    return export


@pytest.mark.parametrize("command, condition", [
    ("clang-19", "__clang_major__ == 19 && __GNUC__ == 4"),
    ("clang-19 -target i686-linux-gnu", "sizeof(long) == 4"),
    ("clang-19 --target=aarch64-linux-gnu -mcpu=cortex-a53", "(char)-1 > 0 && __aarch64__"),
    ("clang-19 -fsanitize=address", "__has_feature(address_sanitizer)"),
    ("gcc --machine 32", "sizeof(void *) == 4 && __i386__"),
    ("gcc-11", "__GNUC__ == 11"),
])
def test_libclang_takes_the_compilers_view(holds, command, condition):
    assert holds(command, condition) == ""


@pytest.mark.parametrize("command, condition", [
    ("arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb", "sizeof(long) == 4 && sizeof(enum { A }) == 1"),
    ("aarch64-linux-gnu-gcc-99 -fopenmp", "__GNUC__ == 99 && __aarch64__ && _OPENMP"),
    ("riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32", "sizeof(void *) == 4"),
    ("avr-gcc -mmcu=atmega328p", "sizeof(int) == 2"),
    ("x86_64-w64-mingw32-gcc", "sizeof(long) == 4 && sizeof(void *) == 8"),
])
def test_a_missing_cross_compiler_is_judged_by_its_name(holds, command, condition):
    assert "is not installed; going by its name" in holds(f"/missing/{command}", condition)


def test_flags_that_a_compiler_script_adds(holds, compiler):
    script = compiler('set -- "$@" -m32 -funsigned-char -DADDED')
    holds(script.path, "ADDED && sizeof(long) == 4 && (char)-1 > 0")


@pytest.mark.parametrize("command", ["/missing/armcc", "/missing/nosuch-elf-gcc", "true"])
def test_an_unknown_target_is_refused_with_advice_that_works(holds, command):
    assert "`-- --target=TRIPLE`" in holds(command, status=2)
    holds(command, "sizeof(long) == 4", flags=["--target=arm-none-eabi"])


def test_sizes_that_libclang_cannot_match_are_refused(holds):
    assert "differ on the size of long double" in holds("gcc -m32 -m128bit-long-double", status=2)


@pytest.mark.parametrize("flags", [
    "-std=c11", "-Os -D_GNU_SOURCE -fopenmp", "-O2 -D_FORTIFY_SOURCE=3 -std=gnu2x"])
def test_system_headers_parse_with_gccs_macros(holds, flags):
    names = ("complex error fcntl float immintrin inttypes limits omp pthread quadmath signal stdatomic "
             "stdio stdlib string syslog tgmath threads unistd wchar")
    head = "".join(f"#include <{name}.h>\n" for name in names.split()) + """
        __attribute__((malloc(free, 1))) void *one(void), *two(void) __attribute__((malloc(free)));
        atomic_int count;
        int use(double x) { return printf("%d", fpclassify(sqrt(x))) + atomic_load(&count); }"""
    assert holds(f"gcc {flags}", "MB_LEN_MAX == 16 && ATOMIC_INT_LOCK_FREE == 2 && __GNUC__ > 4", head) == ""


def test_freestanding_integers_are_gccs(holds):
    holds("gcc -ffreestanding", "sizeof(int_fast16_t) == 8 && sizeof(INT64_C(1)) == 8", "#include <stdint.h>")


def test_code_for_gcc_alone_is_noted(holds):
    head = "#ifndef __clang__\nint outer(void) { int inner(void) { return 1; } return inner(); }\n#endif"
    assert "read with __clang__ defined" in holds("gcc", head=head)


@pytest.mark.parametrize("text", [
    "export module a;", "module;\nexport module a;", "import a;", "import <vector>;"])
def test_cxx_modules_are_named_with_advice_that_works(load, write, source, database, text):
    write("a.cc", f"{text}\n")
    source("b.cc")
    database("g++ -std=c++20 -fmodules-ts -c a.cc", "g++ -c b.cc")
    assert "a C++20 module" in load("-p", ".", status=2).stderr.splitlines()[-1]
    assert load("-p", ".", "--exclude", "a.cc").functions == ["b"]


def test_advice_says_where_the_compiler_was_named(gimlet, load, source, database):
    source("a.cc")
    database("g++-99 -c a.cc")
    assert load("-p", ".", status=2).stderr.endswith("name another in the database\n")
    assert load("a.cc", env={"CXX": "g++-99"}, status=2).stderr.endswith("name another in $CXX\n")
    assert gimlet("wrap", "g++-99", "-c", "a.cc").stderr.endswith("name another after `gimlet wrap`\n")
