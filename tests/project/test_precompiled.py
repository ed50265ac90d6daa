"""Precompiled standard headers. The oracle is the same run with --no-precompile."""

import json
import os

import pytest

pytestmark = pytest.mark.skipif(os.environ.get("GIMLET_SANITIZED") == "1", reason="mostly GCC's time")

FLAGS = ["--", "-std=c++11", "-Iinclude"]
BODY = "\nint NAME(std::vector<int> &v)\n{\n  if (v.empty())\n    throw\n  1;\n  return v.size();\n}\n"
SMALL = "\nint NAME() { return 0; }\n"

SHARING = {
    "plain": "#include <vector>" + BODY,
    "reordered": "// A comment\n#include <cstddef>\n#define OWN_LIMIT 3\n#include <vector>" + BODY,
    "guarded": '#include "guarded.h"' + BODY,
    "reserved_later": "#include <vector>\n#ifndef _T\n#define _T(x) x\n#endif" + BODY,
    "asserting": "#include <cassert>\n#include <vector>\n#define NDEBUG\nvoid on(int x) { assert(x); }\n"
                 "#include <assert.h>\nvoid off(int x) { assert(x); }",
}
APART = {
    "feature": "#define _GLIBCXX_ASSERTIONS\n#include <vector>\nint NAME(std::vector<int> v) {return v[0];}",
    "renaming": "#define capacity room\n#include <vector>\nint NAME(std::vector<int> v) {return v.room();}",
    "expanding": "#define OWN_AGE __GLIBCXX__\n#if OWN_AGE\n#define OWN_NAME late\n#endif\n"
                 "#include <vector>\nvoid OWN_NAME() {}",
    "testing": "#ifdef __GLIBCXX__\n#define OWN_NAME late\n#else\n#define OWN_NAME early\n#endif\n"
               "#include <vector>\nvoid OWN_NAME() {}",
}
# None of these is certain to start with <vector>, and each would compile if it were given it.
BROKEN = {
    "too_soon": "std::vector<int> v;\n#include <vector>\n",
    "between": '#include "early.h"\n#include <vector>\n',
    "skipped": "#if 0\n#include <vector>\n#endif\nstd::vector<int> v;\n",
    "guard_set": '#define OWN_GUARDED_H\n#include "guarded.h"\nstd::vector<int> v;\n',
    "otherwise": "#ifndef OWN_H\n#else\n#include <vector>\n#endif\nstd::vector<int> v;\n",
    "spliced": "// \\\n#include <vector>\nstd::vector<int> v;\n",
    "commented": "/*\n#include <vector>\n*/\nstd::vector<int> v;\n",
    "other_header": "#include <vector>\nstd::map<int, int> m;\n",
}


@pytest.fixture
def units(write):
    write("include/guarded.h", "#ifndef OWN_GUARDED_H\n#define OWN_GUARDED_H\n#if defined(_MSC_VER)\n"
                               "#pragma once\n#endif\n#include <vector>\n#endif\n")
    write("include/early.h", "std::vector<int> v;\n")
    return lambda texts: [write(f"{name}.cpp", text.replace(" NAME", f" {name}")).name
                          for name, text in texts.items()]


def show(gimlet, *args, **options):
    done = gimlet("show", "--stats", "--keep-going", *args, **options)
    *messages, stats = done.stderr.splitlines()
    return (done.returncode, done.stdout, messages), json.loads(stats)


def test_units_and_errors_are_the_same(gimlet, units):
    names = units(SHARING | APART | BROKEN)
    result, stats = show(gimlet, "--format", "json", *names, *FLAGS)
    expected, plain_stats = show(gimlet, "--format", "json", "--no-precompile", *names, *FLAGS)
    assert result == expected
    assert (stats["units_precompiled"], plain_stats["units_precompiled"]) == (len(SHARING), 0)
    assert stats["units_exported"] == len(SHARING | APART)


@pytest.fixture
def small_units(units, write):
    """Four units, and a <vector> that takes no time where the compiler looks for its own."""
    write("system/vector", "#pragma once\ninline int first() { return 1; }\n")
    return units({name: "#include <vector>" + SMALL for name in "abcd"})


def with_own_library(compiler, code=""):
    return {"CXX": str(compiler(f'set -- -isystem system "$@"\n{code}', real="g++").path)}


@pytest.mark.parametrize("flags, shared", [([], 4), (["-include", "cstddef"], 0),
                                           (["-imacros", "cstddef"], 0), (["-Isystem"], 0)])
def test_flags_that_change_the_start_keep_units_apart(gimlet, small_units, compiler, flags, shared):
    result, stats = show(gimlet, *small_units, "--", *flags, env=with_own_library(compiler))
    assert (result[0], stats["units_precompiled"]) == (0, shared)


def test_failed_precompilation_is_silent(gimlet, small_units, compiler):
    env = with_own_library(compiler, 'case "$*" in *c++-header*) echo no >&2; exit 1;; esac')
    (status, _, messages), stats = show(gimlet, *small_units, env=env)
    assert (status, messages, stats["units_exported"], stats["units_precompiled"]) == (0, [], 4, 0)


def test_cache_knows_the_files_of_a_precompiled_header(gimlet, small_units, compiler, write):
    env = with_own_library(compiler)

    def counts():
        stats = show(gimlet, "--cache", "cache", *small_units, env=env)[1]
        return stats["units_precompiled"], stats["units_from_cache"]
    assert [counts(), counts()] == [(4, 0), (0, 4)]
    write("system/vector", "#pragma once\n")
    assert counts() == (4, 0)
