"""What a call may write, as `--dump writes` shows it."""

import re
from pathlib import Path

import pytest

ERRNO = "int32 (library)"


def facts(lines):
    found = {(label, region) for line in lines for label, _, regions in [line.strip().partition(": ")]
             for region in regions.split(", ")}
    return {fact for fact in found if fact[1] not in ("", ERRNO)}


def dumped(gimlet, *arguments):
    done = gimlet("throws", "--dump", "writes", *arguments)
    assert done.returncode in (0, 1), done.stderr
    return {name: facts(body.splitlines())
            for name, body in re.findall(r"^writes of (\S+), .*\n((?:  .*\n)*)", done.stderr, re.M)}


@pytest.mark.parametrize("flags", [["-O0", "-std=c++17"], ["-O2", "-std=c++20", "-D_FORTIFY_SOURCE=2"]])
def test_each_function_writes_what_its_comment_says(gimlet, write, flags):
    source = (Path(__file__).parent / "cases/memory/writes.cpp").read_text()
    write("a.cpp", source)
    found = dumped(gimlet, "a.cpp", "--", *flags)
    found["main"] = {fact for fact in found["main"] if fact[0] == "meanwhile"}
    expected = {name: facts(comment.replace("//!", "").splitlines())
                for comment, name in re.findall(r"((?:^//!.*\n)+)\S+ (\w+)\(", source, re.M)}
    assert len(expected) > 25
    assert {name: found[name] for name in expected} == expected


def test_an_unknown_function_writes_what_got_out(gimlet, write):
    write("a.cpp", """
        struct Inner { int deep; };
        struct Given { Inner *inner; };
        struct Shown { int seen; };
        struct Private { int own; };
        int open_to_all;
        static int hidden, called_back;
        void take(Given *), show(const Shown *), hook(void (*)()), later();
        static void callback() { called_back = 1; }
        void wait() { later(); }
        int main() {
            Given given; Shown shown; Private own;
            own.own = hidden++ + open_to_all;
            take(&given), show(&shown), hook(callback), wait();
        }""")
    assert {region for _, region in dumped(gimlet, "a.cpp")["wait"] if "(" not in region} == {
        "pointer Given::inner", "int32 Inner::deep", "int32 open_to_all", "int32 called_back"}


def test_synchronising_shows_what_threads_write(gimlet, write):
    write("a.cpp", """
        #include <pthread.h>
        static pthread_mutex_t mutex;
        static int shared, own;
        void in_thread() { pthread_mutex_lock(&mutex); }
        void *work(void *) { shared = 1; in_thread(); return nullptr; }
        void in_main() { pthread_mutex_lock(&mutex); }
        int once() { static int value = own; return value; }
        int main() { pthread_t thread; pthread_create(&thread, nullptr, work, nullptr); in_main(); once(); }
        """)
    found = dumped(gimlet, "a.cpp")
    assert ("meanwhile", "int32 shared") in found["main"]
    assert {("elsewhere", "int32 shared"), ("elsewhere", "anything")} & found["in_main"] == {
        ("elsewhere", "int32 shared")}
    assert ("elsewhere", "anything") in found["in_thread"]
    assert found["once"] == {("elsewhere", "int32 once()::value")}


def test_c_and_cxx_units_share_their_fields(gimlet, write):
    write("a.h", "typedef struct { int first, second; } pair;")
    write("a.c", '#include "a.h"\nvoid set(pair *p) { p->first = 1; }')
    write("b.cpp", """
        #include "a.h"
        extern "C" void set(pair *);
        void both(pair &p) { p.first = 2; set(&p); }
        int main() { pair p; both(p); }""")
    done = gimlet("throws", "--dump", "writes", "a.c", "b.cpp")
    assert re.search(r"^writes of both, .*\n  through 1: int32 \S+::first\n", done.stderr, re.M), done.stderr
