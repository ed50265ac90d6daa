"""`gimlet net`: composition, the flat net, templates and pictures."""

import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

TEMPLATES = Path(__file__).resolve().parents[2] / "share" / "templates"
SVG = "{http://www.w3.org/2000/svg}"

GUARDED = """
    struct Device { void use(); };
    void Device::use() { throw 1; }
    void first(Device &device) { try { device.use(); } catch (...) {} }
    void second(Device &device) { try { device.use(); } catch (...) {} }
    int main() { Device device; first(device); second(device); }
"""

KEEPER = """
    #include <exception>
    std::exception_ptr kept;
    void keep(int n) { try { if (n) throw n; } catch (...) { kept = std::current_exception(); } }
    void translate(int n, void (*handler)()) { try { if (n) throw n; } catch (...) { handler(); } }
"""

HANDING = """
    void keep(int), translate(int, void (*)());
    int main(int argc, char **) { keep(argc); translate(argc, [] { throw; }); }
"""

EVERY_CONSTRUCT = """
    namespace std { [[noreturn]] void __throw_out_of_range(const char *); }
    extern "C" [[noreturn]] void abort() noexcept;
    extern "C" int pthread_create(unsigned long *, const void *, void *(*)(void *), void *) noexcept;
    int total;
    void count() noexcept { total++; }
    int fail(int key) { if (key) throw key; return 0; }
    int picky(int key) throw(int) { return fail(key); }
    void strict() noexcept { fail(1); }
    void *work(void *) { fail(2); return nullptr; }
    int (*hook)(int) = picky;
    int early = fail(0);
    struct Guard { ~Guard() { count(); } };
    void run(int key)
    {
        unsigned long thread;
        pthread_create(&thread, nullptr, work, nullptr);
        for (int i = 0; i < key; i++) {
            try {
                Guard guard;
                hook(i);
            } catch (int) {
                if (i) throw;
            }
        }
        switch (key) {
        case 1: count();
        case 2: strict(); break;
        case 3: std::__throw_out_of_range("key");
        default: abort();
        }
    }
"""


@pytest.fixture
def guarded(write):
    return write("guarded.cpp", GUARDED).name


def net_named(report, part):
    [net] = [net for net in report["nets"] if net["kind"] == "function" and part in net["name"]]
    return net


def rendered(gimlet, *args):
    """The picture as Graphviz draws it, which must be without a warning."""
    done = gimlet("net", "--format", "dot", *args)
    assert done.returncode == 0, done.stderr
    drawn = subprocess.run(["dot", "-Tsvg"], input=done.stdout, capture_output=True, encoding="utf-8")
    assert (drawn.returncode, drawn.stderr) == (0, "")
    return ElementTree.fromstring(drawn.stdout)


def groups(picture, kind):
    return [group for group in picture.iter(f"{SVG}g") if group.get("class") == kind]


def texts(element):
    return [text.text for text in element.iter(f"{SVG}text")]


def test_four_functions_and_two_handlers_are_seven_nets(gimlet, guarded):
    report = gimlet.json("net", guarded)
    assert report["schema"] == 1
    assert Counter(net["kind"] for net in report["nets"]) == {"loader": 1, "function": 4, "catch": 2}
    handlers = {(net["line"], net["parent"]) for net in report["nets"] if net["kind"] == "catch"}
    assert handlers == {(3, net_named(report, "first")["id"]), (4, net_named(report, "second")["id"])}
    marked = [net["kind"] for net in report["nets"] for place in net["place_list"] if place["marked"]]
    assert marked == ["loader"]
    for net in report["nets"]:
        places = {place["id"] for place in net["place_list"]}
        assert (net["places"], net["transitions"]) == (len(places), len(net["transition_list"]))
        assert all(places >= {*each["inputs"], *each["outputs"]} for each in net["transition_list"])


def test_each_call_copies_the_callees_entry_and_exits(gimlet, guarded):
    report = gimlet.json("net", guarded, "--flat")
    flat, callee = report["flat"], net_named(report, "use")["id"]
    assert flat["places"] == len(flat["place_list"]) == sum(net["places"] for net in report["nets"])
    assert flat["transitions"] == len(flat["transition_list"])
    fused = [each for each in flat["transition_list"] if each["partner"]]
    copies = [each for each in fused if each["partner"]["net"] == callee]
    assert Counter((copy["partner"]["name"], copy["guard"]) for copy in copies) == {
        ("enter", None): 2, ("leave", "cs == rp"): 2, ("unwind", "cs == rp"): 2}
    assert all(each["inputs"] for each in flat["transition_list"])
    counts = gimlet.json("net", guarded)["flat"]
    assert counts == {"places": flat["places"], "transitions": flat["transitions"]}


TRAVELLING = """
    #include <exception>
    #include <thread>
    #include <vector>
    static void work() {}
    int main(int count, char **) {
        std::exception_ptr kept = std::make_exception_ptr(1);
        try { throw 2; } catch (int) { kept = std::current_exception(); }
        std::thread worker(work);
        std::vector<int> items;
        if (count > 1) items.push_back(count);
        if (!items.empty() && items.at(0) > 2) std::rethrow_exception(kept);
        worker.join();
    }
"""


def test_every_template_is_used(gimlet, write, guarded):
    write("library.cpp", EVERY_CONSTRUCT)
    write("travel.cpp", TRAVELLING)
    write("keeper.cpp", KEEPER)
    write("handing.cpp", HANDING)
    subprocess.run(["g++", "-shared", "-fPIC", "-O2", "keeper.cpp", "-o", "libkeeper.so"], cwd=gimlet.folder,
                   check=True)
    reports = [gimlet.json("net", "library.cpp", "--", "-std=c++14"), gimlet.json("net", guarded),
               gimlet.json("net", "travel.cpp"), gimlet.json("net", "handing.cpp", "--", "-L.", "-lkeeper")]
    used = {name for report in reports for net in report["nets"] for name in net["templates"]}
    assert used == {path.stem for path in TEMPLATES.glob("*.net")}


def test_an_edited_template_changes_the_net(gimlet, write, guarded):
    write("edited/throw.net", """
        access raise in
        place built
        transition build in -> built
        transition throw built -> raise do raise
    """)
    before = net_named(gimlet.json("net", guarded), "use")
    after = net_named(gimlet.json("net", guarded, "--templates", "edited"), "use")
    assert (after["places"], after["transitions"]) == (before["places"] + 1, before["transitions"] + 1)


@pytest.mark.parametrize("text, message", [
    ("access in raise\ntransition throw in -> nowhere\n", "edited/throw.net:2: `nowhere` is not a place"),
    ("access in\n", "edited/throw.net: the access places must be exactly: in raise"),
])
def test_a_bad_template_is_an_error(gimlet, write, guarded, text, message):
    write("edited/throw.net", text)
    done = gimlet("net", guarded, "--templates", "edited")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_pictures_show_the_nets_that_the_json_counts(gimlet, guarded):
    report = gimlet.json("net", guarded)
    composed, flat = rendered(gimlet, guarded), rendered(gimlet, guarded, "--flat")
    assert sum(bool(texts(cluster)) for cluster in groups(composed, "cluster")) == 7
    assert len(groups(composed, "node")) == sum(net["places"] + net["transitions"] for net in report["nets"])
    assert len(groups(flat, "node")) == report["flat"]["places"] + report["flat"]["transitions"]
    assert {"[matches]", "terminate-uncaught", "guarded.cpp:2"} <= set(texts(composed))
    assert texts(composed).count("●") == 1
    assert "[cs == rp]" in texts(flat)


def test_one_function_comes_with_its_handlers_and_stubs(gimlet, guarded):
    report = gimlet.json("net", guarded, "--function", "first")
    assert sorted(net["kind"] for net in report["nets"]) == ["catch", "function"]
    for options in ([], ["--flat"]):
        picture = rendered(gimlet, guarded, "--function", "first", *options)
        stubs = [node for node in groups(picture, "node") if node.findtext(f"{SVG}title").startswith("n")]
        assert sorted(texts(stub)[-1] for stub in stubs) == ["guarded.cpp:2", "guarded.cpp:5"]


def test_names_stay_text(gimlet, write):
    write("odd.cpp", r"""
        #line 1 "a\"b\\N<i>&amp;\377.cpp"
        struct Key {};
        bool operator<(Key, Key) { throw 1; }
        int main() { return Key() < Key(); }
    """)
    assert net_named(gimlet.json("net", "odd.cpp"), "operator<")["file"].endswith('a"b\\N<i>&amp;\ufffd.cpp')
    labels = texts(rendered(gimlet, "odd.cpp"))
    assert 'a"b\\N<i>&amp;\ufffd.cpp:2' in labels
    assert any(label.startswith("operator<") for label in labels)
