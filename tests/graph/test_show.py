"""`extract` keeps whole functions, types and globals, and `show` prints them."""

C_SOURCE = r"""
    typedef struct node { struct node *next; unsigned ready : 1; int (*visit)(const char *, ...); } node_t;
    enum colour { RED, BLUE = -7 };
    enum colour shade = BLUE;
    int table[3] = {4, 5, 6};
    int (*const row)[3] = &table;
    unsigned long largest = -1;
    const char greeting[] = "a\0b\033[2J\xff\"é";
    static int length(node_t *list)
    {
        int count = 0;
        for (; list; list = list->next)
            count += 2;
        return count;
    }
    int choose(int key, node_t *list)
    {
        switch (key) {
        case 3 ... 5: return length(list);
        }
        __asm__("nop");
        return table[key];
    }
"""

CXX_SOURCE = """
    struct Base { virtual int get(); };
    struct Derived : Base { int get() override; ~Derived(); double weight; };
    int Derived::get() { return 1; }
    void risky();
    int run(Base &base) noexcept
    {
        try {
            Derived local;
            risky();
        } catch (int) {
            return base.get();
        } catch (...) {
        }
        return 0;
    }
"""

FORTRAN_SOURCE = """
    subroutine scale(n, values)
      integer :: n, i
      real(8) :: values(n), factor
      common /shared/ factor
      do i = 1, n
        values(i) = values(i) * factor
      end do
    end subroutine
"""


def extract(gimlet, write, name, source):
    write(name, source)
    done = gimlet("extract", name, "-o", f"{name}.gim")
    assert done.returncode == 0, done.stderr
    return f"{name}.gim"


def named(records, name):
    [record] = [record for record in records if record["name"] == name]
    return record


def nodes(trees):
    for tree in filter(None, trees):
        yield tree
        yield from nodes(tree.get("operands", []))


def operations(function):
    return {node["op"] for node in nodes(function["statements"])}


def test_c_types_globals_and_functions(gimlet, write):
    [unit] = gimlet.json("show", extract(gimlet, write, "a.c", C_SOURCE))["units"]
    assert (unit["language"], unit["source"]) == ("C", "a.c")
    spelling = {entry["id"]: entry["spelling"] for entry in unit["types"]}
    fields = [(field["name"], spelling[field["type"]], field["offset"], field.get("width"))
              for field in named(unit["types"], "node")["members"]]
    assert fields[0] == ("next", "struct node *", 0, None)
    assert (fields[1][0], *fields[1][2:]) == ("ready", 64, 1)
    assert fields[2] == ("visit", "int (*)(const char *, ...)", 128, None)
    assert named(named(unit["types"], "colour")["members"], "BLUE")["value"] == -7

    elements = named(unit["globals"], "table")["value"]["operands"]
    assert [element["operands"][0]["value"] for element in elements] == [4, 5, 6]
    assert spelling[named(unit["globals"], "row")["type"]] == "int (*const)[3]"
    assert named(unit["globals"], "largest")["value"]["value"] == str(2**64 - 1)

    length = named(unit["functions"], "length")
    assert (length["file"], length["line"]) == ("a.c", 8) and "public" not in length["flags"]
    assert {"assign", "add", "field", "if", "label", "return"} <= operations(length)
    assert {"switch", "call", "index", "opaque-statement"} <= operations(named(unit["functions"], "choose"))


def test_listing_reads_like_code(gimlet, write):
    listing = gimlet("show", extract(gimlet, write, "a.c", C_SOURCE)).stdout
    for part in ("language: C\n", "typedef struct node node_t", "int (*visit)(const char *, ...) at bit 128",
                 "int table[3] = {[0] = 4, [1] = 5, [2] = 6}", "case 3 ... 5: ", "= length(list)",
                 "= table[key]", "opaque-statement<", r'"a\000b\033[2J\377\"é"'):
        assert part in listing
    assert any(line.split()[0] == "12" and line.endswith("+ 2") for line in listing.splitlines() if line)


def test_cxx_classes_and_regions(gimlet, write):
    file = extract(gimlet, write, "a.cpp", CXX_SOURCE)
    [unit] = gimlet.json("show", file)["units"]
    members = named(unit["types"], "Derived")["members"]
    [base] = [member for member in members if member["kind"] == "base"]
    assert base["type"] == named(unit["types"], "Base")["id"] and "public" in base["flags"]
    assert named(members, "weight")["offset"] == 64
    assert "_ZTV7Derived" in {variable["link_name"] for variable in unit["globals"]}

    run = named(unit["functions"], "run")
    assert run["link_name"] == "_Z3runR4Base"
    assert {"try", "allow", "finally", "virtual", "end"} <= operations(run)
    assert [statement["line"] for statement in run["statements"] if statement["op"] == "catch"] == [10, 12]

    lines = gimlet("show", file).stdout.splitlines()
    [call] = [line for line in lines if line.endswith("_Z5riskyv()")]
    [handler] = [line for line in lines if line.endswith("catch _ZTIi")]
    assert call.index("_Z5riskyv") > handler.index("catch")


def test_fortran_procedures_and_common_blocks(gimlet, write):
    [unit] = gimlet.json("show", extract(gimlet, write, "a.f90", FORTRAN_SOURCE))["units"]
    assert unit["language"] == "Fortran"
    scale = named(unit["functions"], "scale")
    names = {decl["id"]: decl["name"] for decl in unit["other_decls"]}
    assert scale["link_name"] == "scale_"
    assert [names[parameter] for parameter in scale["parameters"]] == ["n", "values"]
    assert {"multiply", "index", "if", "goto"} <= operations(scale)
    assert "shared_" in {variable["link_name"] for variable in unit["globals"]}


def test_concatenated_files_are_a_file(gimlet, write, tmp_path):
    parts = [extract(gimlet, write, "a.c", C_SOURCE), extract(gimlet, write, "b.cpp", CXX_SOURCE)]
    (tmp_path / "both.gim").write_bytes(b"".join((tmp_path / part).read_bytes() for part in parts))
    units = [unit for part in parts for unit in gimlet.json("show", part)["units"]]
    assert gimlet.json("show", "both.gim") == {"schema": 1, "units": units}
