"""Reports spell names as the source does, while fingerprints and JSON's tables keep the exact ones."""

import json
import re
import subprocess

NOISY = """
    namespace lib {
    inline namespace v2 {
    struct __attribute__((abi_tag("new"))) Error {};
    template <class T> struct Box {};
    void work(int n) { if (n > 1) throw Box<Box<Error>>(); }
    }
    namespace v1 { struct Error {}; }
    }
    int main(int n, char **) {
        if (n == 5) throw lib::v1::Error();
        if (n == 6) throw lib::Error();
        lib::work(n);
    }"""
# What gimlet gave its findings when messages still had the noise.
FINGERPRINTS = ["3451c3dcdd4db729", "9596558eb845c307", "e12c6bcd565ee9db"]
NOISE = re.compile(r"v2::|abi:|> >|&gt; &gt;")


def thrown(report):
    return [re.match(r"'(.*?)'", finding["message"])[1] for finding in report["findings"]]


def test_no_output_has_noise(gimlet, write):
    write("a.cpp", NOISY)
    gimlet("extract", "-o", "a.gim", "a.cpp")
    report = gimlet.json("throws", "a.gim")
    assert thrown(report) == ["lib::Box<lib::Box<lib::Error>>", "lib::v1::Error", "lib::Error"]
    assert not NOISE.search(json.dumps([report["findings"], report.get("boundaries")]))
    assert (report["throws"][0]["function"], report["throws"][0]["type"]) == \
        ("lib::v2::work", "lib::v2::Box<lib::v2::Box<lib::v2::Error[abi:new]> >")
    for options in ["--map", "-v"], ["--explain", "a.cpp:5"], ["--format", "sarif"], ["--format", "html"]:
        output = gimlet("throws", "a.gim", *options).stdout
        assert "lib::work" in output and not NOISE.search(output), options


def test_an_old_baseline_still_matches(gimlet, write):
    write("a.cpp", NOISY)
    write("old.json", json.dumps({"gimlet-baseline": 1, "findings": [
        {"fingerprint": f"{digits}:1"} for digits in FINGERPRINTS]}))
    report = gimlet.json("throws", "a.cpp", "--baseline", "old.json")
    assert (len(report["findings"]), len(report["suppressed"])) == (0, 3)
    assert not NOISE.search(json.dumps(report["suppressed"]))


def test_each_name_catches_its_exception(gimlet, write, tmp_path):
    """The compiler and a run say whether the shorter name is that of the type, or of its base."""
    spellings = {
        "std::vector<std::string>()": "std::vector<std::string>",
        "std::map<int, std::wstring>()": "std::map<int, std::wstring>",
        "std::map<int, std::less<int>>()": "std::map<int, std::less<int>>",
        "std::map<int, int, std::less<>>()": "std::map<int, int, std::less<void>>",
        "std::pair<int, std::less<int>>()": "std::pair<int, std::less<int>>",
        "Own<int, std::allocator<int>>()": "Own<int, std::allocator<int>>",
        "Own<void (*)(int, long), std::vector<int>>()": "Own<void (*)(int, long), std::vector<int>>",
    }
    throws = [f"throw {value}" for value in spellings] + ["std::throw_with_nested(Own<int, int>())"]
    start = "".join(f"#include <{header}>\n" for header in ("exception", "map", "string", "vector"))
    start += "template <class, class> struct Own {};\nint main(int n, char **) {\n"
    write("a.cpp", start + "".join(f"if (n == {i}) {throw};\n" for i, throw in enumerate(throws, 1)) + "}")
    text = gimlet("throws", "a.cpp", "--map").stdout
    names = re.findall(r"^  a.cpp:\d+:\d+: (.*) in 'main'$", text, re.MULTILINE)
    assert names == [*spellings.values(), "Own<int, int>"]
    write("b.cpp", start + "".join(f"try {{ {throw}; }} catch ({name} const &) {{}}\n"
                                   for throw, name in zip(throws, names)) + "}")
    subprocess.run(["g++", "b.cpp", "-o", "b"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "b"], check=True)


def test_wrappers_stay_where_the_user_wrote_them(gimlet, write):
    write("a.cpp", """
        namespace boost { template <class T> struct wrapexcept : T {}; }
        struct E {}; struct F {};
        template <class T> void raise() { throw T(); }
        int main(int n, char **) {
            try { n ? raise<E>() : raise<boost::wrapexcept<E>>(); }
            catch (boost::wrapexcept<F> &) {}
        }""")
    messages = [finding["message"] for finding in gimlet.json("throws", "a.cpp")["findings"]]
    assert messages[0].startswith("'E' is thrown here")
    assert messages[1:] == ["no exception reaches this handler for 'boost::wrapexcept<F>'"]


def test_inline_namespaces_stay_where_they_tell_types_apart(gimlet, write):
    write("a.cpp", """
        namespace lib { inline namespace a { struct E {}; } inline namespace b { struct E {}; } }
        int main() { try { throw lib::a::E(); } catch (lib::b::E &) {} }""")
    first, second = (finding["message"] for finding in gimlet.json("throws", "a.cpp")["findings"])
    assert "'lib::a::E'" in first and "'lib::b::E'" in second
