"""The reports of `gimlet allocs`, its options, and input that it must refuse."""

import re
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def program(write):
    write("memory.c", """
        #include <stdlib.h>
        void *checked(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }
        """)
    write("main.c", """
        #include <stdlib.h>
        void *checked(size_t n);
        typedef struct point { double x, y, z; } point;
        struct label { char text[40]; };
        int main(void)
        {
            point *good = checked(sizeof(point));
            struct point *bad = checked(sizeof bad);
            struct label *label = checked(sizeof *label);
            free(malloc(100));
            good->z = bad->z = label->text[0] = 1;
        }
        """)
    return ["main.c", "memory.c"]


def test_json_describes_sites_and_wrappers(gimlet, program):
    report = gimlet.json("allocs", *program)
    assert report["schema"] == 1
    assert [(Path(w["file"]).name, w["line"], w["function"]) for w in report["wrappers"]] == [
        ("memory.c", 2, "checked")]
    good, _, _, unknown = report["sites"]
    expected = {"line": 7, "column": 19, "function": "main", "allocator": "checked", "tag": "T",
                "shape": "object", "type": "struct point", "spelling": "point"}
    assert {key: good[key] for key in expected} == expected
    assert good["evidence"]
    assert (unknown["tag"], unknown["shape"], unknown["type"]) == ("none", "unknown", None)


def test_finding_gives_both_sizes_a_path_and_the_remedy(gimlet, program):
    [finding] = gimlet.json("allocs", *program)["findings"]
    assert finding["line"] == 8 and finding["path"]
    text = " ".join(step["message"] for step in [finding, *finding["path"]])
    assert {"8", "24"} <= set(re.findall(r"\d+", text))
    assert re.search(r"sizeof ?\(?(\*bad|struct point\))", text)


def test_composite_lists_its_parts_in_order(gimlet):
    [site] = gimlet.json("allocs", CASES / "composite_block.c")["sites"]
    assert [re.search(r"struct \w+", str(part))[0] for part in site["parts"]] == [
        "struct key", "struct value"]


def test_text_has_findings_then_wrappers_then_types_then_the_share(gimlet, program):
    done = gimlet("allocs", *program)
    assert done.returncode == 1
    assert re.search(r"(?s)main\.c:8:.*memory\.c:2.*struct label.*75(\.0)?%", done.stdout), done.stdout


def test_sites_are_listed_on_request(gimlet, program):
    assert "main.c:9:" not in gimlet("allocs", *program).stdout
    listed = gimlet("allocs", "--sites", *program).stdout
    assert all(f"main.c:{line}:" in listed for line in range(7, 11))


def test_sound_program_exits_with_0(gimlet):
    assert gimlet("allocs", CASES / "times_one.c").returncode == 0


@pytest.mark.parametrize("form", ["text", "json"])
def test_output_is_the_same_for_any_number_of_jobs(gimlet, form):
    sources = sorted((CASES / "cross_two_levels").glob("*.c"))
    outputs = {gimlet("allocs", "--format", form, "--sites", "-j", jobs, "--cache", f"cache{jobs}",
                      *sources).stdout for jobs in (1, 2, 7)}
    assert len(outputs) == 1 and "main.c" in outputs.pop()


def test_stored_units_mix_with_sources(gimlet, program):
    assert gimlet("extract", "--clang", "memory.c", "-o", "memory.gim").returncode == 0
    assert gimlet.json("allocs", "main.c", "memory.gim") == gimlet.json("allocs", *program)


def test_unit_stored_by_gcc_is_refused(gimlet, program):
    assert gimlet("extract", "main.c", "-o", "main.gim").returncode == 0
    done = gimlet("allocs", "main.gim")
    assert (done.returncode, done.stdout) == (2, "")
    assert "--clang" in done.stderr


def test_unit_that_does_not_parse_gives_the_first_error(gimlet, write):
    write("broken.c", """
        #include <stdlib.h>
        int *make(void) { return malloc(sizeof(int) * first); }
        int other(void) { return second; }
        """)
    done = gimlet("allocs", "broken.c")
    assert (done.returncode, done.stdout) == (2, "")
    assert "broken.c:2:" in done.stderr and "undeclared identifier 'first'" in done.stderr


def test_users_add_allocators(gimlet, write):
    write("a.c", """
        void *pool_get(void *pool, unsigned long size);
        int grab(unsigned long count, unsigned long size, void **out);
        void use(void *pool, int n)
        {
            long *one = pool_get(pool, sizeof *one);
            void *many;
            grab(n, sizeof(double), &many);
        }
        """)
    write("allocators", "allocator pool_get size 2\nallocator grab size 1 size 2 out 3\n")
    assert gimlet.json("allocs", "a.c")["sites"] == []
    sites = gimlet.json("allocs", "--allocators", "allocators", "a.c")["sites"]
    assert [(site["allocator"], site["shape"], site["type"]) for site in sites] == [
        ("pool_get", "object", "long"), ("grab", "array", "double")]


def test_malformed_allocators_file_is_refused(gimlet, write, program):
    write("allocators", "allocator pool_get size 2\nallocator grab size many\n")
    done = gimlet("allocs", "--allocators", "allocators", *program)
    assert done.returncode == 2 and "allocators:2" in done.stderr
