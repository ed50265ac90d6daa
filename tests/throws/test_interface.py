"""A library's export list has its own interface, and not what its headers happen to bring."""

import subprocess

import pytest

FLAGS = ["-Iinclude", "-Iother", "-Isrc/third_party"]
INTERFACE = {"shop::price", "shop::checked", "shop::Cart<int>::add", "shop::Cart<long>::add", "twice",
             "shop::detail::compiled", "shop::Item::Item"}


@pytest.fixture(autouse=True)
def library(write):
    write("other/text.h", """
        namespace text {
        struct Reader { static int read(int n) { if (n == 1) throw 1; return n; } };
        inline void firm(int n) noexcept { if (n == 2) throw 2; }
        inline void guarded(int n) { try { if (n == 3) throw 3; } catch (int) {} }
        }""")
    write("src/third_party/tiny.h", "namespace fmt { inline void tiny() {} }")
    write("src/private.h", "namespace shop { inline void secret() {} }")
    write("include/shop.h", """
        inline int twice(int n) { return 2 * n; }
        namespace shop {
        namespace detail { template <class T> T helper(T n) { return n; } }
        inline int checked(int n) { return [n] { return detail::helper(n); }(); }
        template <class T> struct Cart { void add(T) {} };
        struct Item { Item(); };
        struct Shelf { Item item; };
        }""")
    write("src/shop.cpp", """
        #include "shop.h"
        #include "private.h"
        #include "text.h"
        #include "tiny.h"
        template struct shop::Cart<long>;
        shop::Item::Item() {}
        namespace shop {
        namespace detail { void compiled() {} }
        int price(int n) {
            Shelf shelf;
            Cart<int>().add(n);
            text::firm(0), text::guarded(0), fmt::tiny(), secret();
            return text::Reader::read(checked(twice(n)));
        }
        }""")


def exports(report):
    return {export["function"].split("(")[0] for export in report["exports"]}


def test_from_source(gimlet):
    gimlet("extract", "-o", "a.gim", "src/shop.cpp", "--", *FLAGS)
    report, whole = gimlet.json("throws", "a.gim"), gimlet.json("throws", "a.gim", "--all-exports")
    assert exports(report) == INTERFACE
    assert exports(whole) > INTERFACE | {"text::firm", "fmt::tiny", "shop::detail::helper<int>"}
    assert [finding["rule"] for finding in report["findings"]] == ["terminate-noexcept"]
    assert {**report, "exports": None} == {**whole, "exports": None}
    assert f"(--all-exports lists {len(whole['exports']) - len(report['exports'])} more)" in \
        gimlet("throws", "a.gim").stdout


def test_from_machine_code(gimlet, tmp_path):
    subprocess.run(["g++", "-w", "-shared", "-fPIC", *FLAGS, "src/shop.cpp", "-o", "libshop.so"],
                   cwd=tmp_path, check=True)
    # A symbol does not say that the compiler wrote the function, nor in which header it is.
    assert exports(gimlet.json("throws", "libshop.so")) == INTERFACE | {"shop::Shelf::Shelf", "shop::secret"}
    assert {"text::Reader::read", "fmt::tiny"} < exports(gimlet.json("throws", "libshop.so", "--all-exports"))
