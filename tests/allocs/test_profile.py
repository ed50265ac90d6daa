"""`gimlet allocs --profile`, on recordings of a program whose allocations are known exactly."""

import gzip
import random
import subprocess

import pytest

PROGRAM = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define APART __attribute__((noipa))
struct node { struct node *next; long key, value; };
struct point { double x, y; };
struct early { char text[1000]; };
struct tail { long a[5]; };
struct counted { long a[7]; };
struct chunk { struct chunk *next; char bytes[4088]; };
struct pool { struct chunk *chunks; char *next, *end; } pool;
void *volatile kept;
APART void keep(void *p) { kept = p; }
APART void *checked(size_t n) { void *p = malloc(n); if (!p) abort(); return p; }
static inline __attribute__((always_inline)) void *inlined(size_t n) { return checked(n); }
APART void *with_header(size_t n) { long *p = malloc(n + sizeof(long)); *p = 1; return p + 1; }
APART struct tail *new_tail(void) { return malloc(sizeof(struct tail)); }
APART char *copy(const char *text) { return strdup(text); }
APART void refill(struct pool *p)
{
    struct chunk *c = checked(sizeof *c);
    c->next = p->chunks, p->chunks = c, p->next = c->bytes, p->end = c->bytes + sizeof c->bytes;
}
APART void *take(struct pool *p, size_t n)
{
    if ((size_t)(p->end - p->next) < n)
        refill(p);
    void *block = p->next;
    p->next += n;
    return block;
}
APART void ragged(size_t bytes) { int *v = malloc(bytes); v[1] = 0; keep(v); free(v); }
int main(void)
{
    struct early *early = malloc(sizeof *early);
    keep(early);
    free(early);
    ragged(10);
    struct node *nodes[100];
    for (int i = 0; i < 100; i++)
        keep(nodes[i] = inlined(
            sizeof(struct node)));
    struct point *points = calloc(10, sizeof *points);
    keep(points);
    points = realloc(points, 50 * sizeof *points);
    keep(points);
    keep(strdup("twelve bytes"));
    keep(copy("four"));
    keep(new_tail());
    keep(with_header(sizeof(struct counted)));
    for (int i = 0; i < 300; i++)
        keep(take(&pool, sizeof(struct point)));
    keep(malloc(sizeof(short))); keep(malloc(sizeof(double)));
    keep(malloc(777));
    keep(fopen("/dev/null", "r"));
    free(points);
    for (int i = 0; i < 90; i++)
        free(nodes[i]);
}
"""
EXPECTED = {
    "pool of take": (8192, 8192, 2), "struct node": (2400, 240, 100), "struct point": (800, 0, 2),
    "struct counted": (64, 64, 1), "struct tail": (40, 40, 1), "char": (18, 18, 2), "double": (8, 8, 1),
    "short": (2, 2, 1), "struct early": (0, 0, 1), "int": (0, 0, 1)}


def line_of(text):
    return PROGRAM[:PROGRAM.index(text)].count("\n") + 1


def record(folder, *flags):
    (folder / "main.c").write_text(PROGRAM)
    for command in (["gcc", *flags, "main.c", "-o", "main"], ["heaptrack", "-o", "run", "./main"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    return folder / "run.zst"


def costs(report):
    return {row["type"]: (row["peak_bytes"], row["leaked_bytes"], row["allocations"])
            for row in report["profile"] if row["type"]}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("plain"), "-g")


@pytest.fixture(scope="module")
def text(recording):
    return subprocess.run(["zstd", "-dc", recording], check=True, capture_output=True).stdout


@pytest.fixture(autouse=True)
def source(write):
    write("main.c", PROGRAM)


def refusal(gimlet, path, *args):
    done = gimlet("allocs", "main.c", "--profile", path, *args)
    assert (done.returncode, done.stdout) == (2, "")
    return done.stderr


def test_bytes_by_type(gimlet, recording):
    report = gimlet.json("allocs", "main.c", "--profile", recording)
    assert list(costs(report).items()) == sorted(EXPECTED.items(), key=lambda row: (-row[1][0], row[0]))
    rows = {row["type"]: row for row in report["profile"]}
    assert [name for name, row in rows.items() if row["pool"]] == ["pool of take"]
    assert [site["line"] for site in rows["struct point"]["sites"]] == [line_of("calloc"), line_of("realloc")]
    stacks = report["untyped_stacks"]
    peaks = [stack["peak_bytes"] for stack in stacks]
    assert peaks == sorted(peaks, reverse=True) and sum(peaks) == rows[None]["peak_bytes"]
    assert {frame["line"]: stack["reason"] for stack in stacks for frame in stack["frames"]
            if frame["function"] == "main"} == {
        line_of("777"): "its site has no type", line_of("fopen"): "the call is not a site"}
    assert [(c["line"], c["type"], c["size"]) for c in report["contradictions"]] == [
        (line_of("void ragged"), "int", 10)]


def test_an_optimised_build_gives_the_same(gimlet, tmp_path):
    assert costs(gimlet.json("allocs", "main.c", "--profile", record(tmp_path, "-g", "-O2"))) == EXPECTED


def test_text(gimlet, recording):
    rows = gimlet.json("allocs", "main.c", "--profile", recording)["profile"]
    peak = sum(row["peak_bytes"] for row in rows)
    share = sum(row[0] for row in EXPECTED.values()) * 1000 // peak / 10
    shown = gimlet("allocs", "main.c", "--profile", recording).stdout
    assert f"{share}% of the peak of {peak} bytes has a type or a pool" in shown
    assert "240          100  struct node\n" in shown
    assert "10 bytes are no whole number of 'int', which has 4" in shown


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_other_compressions(gimlet, tmp_path, text, pack):
    (tmp_path / "run").write_bytes(pack(text))
    assert costs(gimlet.json("allocs", "main.c", "--profile", "run")) == EXPECTED


def test_the_peak_is_that_of_a_replay(gimlet, write):
    names = ["struct early", "struct node", "struct tail"]
    sizes = [1000, 24, 40]
    lines = ["v 10400 3", "s 1 m", "s 6 main.c", "s 4 main", "s 8 new_tail"]
    places = [(3, "*early ="), (3, "inlined(\n"), (4, "*new_tail")]
    for index, (function, place) in enumerate(places, 1):
        lines += [f"i 1 1 {function} 2 {line_of(place):x}", f"t {index} 0", f"a {sizes[index - 1]:x} {index}"]
    choices = random.Random(1)
    live, peak, counts = [0] * 3, [0] * 3, [0] * 3
    for _ in range(50000):
        kind = choices.randrange(3)
        frees = live[kind] > 0 and choices.random() < 0.5
        lines.append(f"{'-' if frees else '+'} {kind}")
        live[kind] += -sizes[kind] if frees else sizes[kind]
        counts[kind] += not frees
        peak = max(peak, live[:], key=sum)
    write("run", "\n".join([*lines, "# ips: 3\n"]))
    expected = dict(zip(names, zip(peak, live, counts)))
    assert costs(gimlet.json("allocs", "main.c", "--profile", "run")) == expected


@pytest.mark.parametrize("seam", [2, 3])
def test_a_wrapper_that_the_compiler_split(gimlet, write, seam):
    write("split.c", """
        #include <stdlib.h>
        void *get(size_t n)
        {
            return n ? malloc(n) : NULL;
        }
        long *one(void) { return get(sizeof(long)); }
        """)
    write("run", "\n".join(["v 10400 3", "s 1 m", "s 7 split.c", "s a get.part.0", "s 3 get", "s 3 one",
                            f"i 1 1 4 2 {seam} 5 2 6", "i 2 1 3 2 4", "t 1 0", "t 2 1", "a 8 2", "+ 0",
                            "# ips: 2\n"]))
    assert costs(gimlet.json("allocs", "split.c", "--profile", "run")) == {"long": (8, 8, 1)}


def test_a_changed_struct_is_contradicted(gimlet, write, recording):
    write("main.c", PROGRAM.replace("long key,", "long more, key,").replace("[1000]", "[900]"))
    report = gimlet.json("allocs", "main.c", "--profile", recording)
    assert {c["type"]: (c["size"], c["allocations"]) for c in report["contradictions"]} == {
        "int": (10, 1), "struct node": (24, 100), "struct early": (1000, 1)}


@pytest.mark.parametrize("source_text, cause", [
    ("\n\n\n" + PROGRAM, "another build"), ("int other(void) { return 0; }\n", "another program")],
    ids=["moved", "other"])
def test_other_sources_are_refused(gimlet, write, recording, source_text, cause):
    write("main.c", source_text)
    assert f"{recording}: is a recording of {cause}" in refusal(gimlet, recording)


def test_a_build_without_lines_is_refused(gimlet, tmp_path):
    message = refusal(gimlet, record(tmp_path))
    assert "run.zst: has no source lines" in message and "-g" in message


def test_damage_is_refused(gimlet, tmp_path, recording, text):
    packed = recording.read_bytes()
    damaged = [
        (b"", "empty"), (b"hello\n", "no heaptrack recording"), (b"\x7fELF\0", "no heaptrack recording"),
        (packed[:-2], "cut short"), (packed[:-1] + bytes([packed[-1] ^ 1]), "damaged"),
        (gzip.compress(text)[:-2], "cut short"), (text[:text.rindex(b"\n+")], "cut short"),
        (b"v 10400 9\n", "format 9"), (b"v 10400 3\nx 1 a\n", "raw recording"),
        *((text.replace(b"\n+ 0\n", b"\n%s\n" % line), "damaged: line") for line in
          [b"+ ffff", b"- 0", b"+", b"+ 0 0", b"t 1 ffff", b"t ffff 0", b"i 1 ffff", b"s 9 a", b"a 1 ffff",
           b"?", b"a 10000000000000000 1", b"a ffffffffffffffff 1\n+ 1"])]
    for content, cause in damaged:
        (tmp_path / "bad").write_bytes(content)
        message = refusal(gimlet, "bad")
        assert "bad: " in message and cause in message
    assert "absent: No such file" in refusal(gimlet, "absent")
    assert ".: Is a directory" in refusal(gimlet, ".")


def test_a_format_that_would_not_show_it_is_refused(gimlet, recording):
    assert "--profile needs" in refusal(gimlet, recording, "--format", "sarif")


def test_the_recording_is_not_overwritten(gimlet, tmp_path, text):
    (tmp_path / "run").write_bytes(text)
    assert "run" in refusal(gimlet, "run", "-o", "run")
    assert (tmp_path / "run").read_bytes() == text
