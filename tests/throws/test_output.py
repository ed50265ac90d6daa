"""Places, the text report, and bad input."""

import json
import os

import pytest
from marks import check_source

SAMPLE = """
    namespace app { struct Error {}; }
    void parse(int n) {
        if (n) throw app::Error();
    }
    void load(int n) { parse(n); }
    int main(int n, char **) { n--;
        try { parse(n); } catch (app::Error &) {} catch (int) {}
        load(n);
    }"""


def spots(elements):
    return [(element["line"], element["column"]) for element in elements]


def test_places_are_where_statements_start(gimlet, write):
    write("a.cpp", """
        #define FAIL(x) throw x
        #define CHECK(x) if (x) FAIL(x)
        #define IGNORE catch (...) {}
        struct Error { Error(int, int); ~Error(); };
        template <class T> void generic(T n) { if (n) throw
            n; }
        int main(int n, char **) {
            try {
                if (n) throw Error(1,
                                   2);
                CHECK(
                    n);
                generic(n);
                n = n ? 1 : throw
                    2;
            }
            catch (
                Error &
            ) {
            }
            IGNORE
        }""")
    report = gimlet.json("throws", "a.cpp")
    assert spots(report["throws"]) == [(5, 47), (9, 16), (11, 9), (14, 21)]
    assert spots(report["catches"]) == [(17, 5), (21, 5)]


def test_dead_handlers(gimlet, write):
    check_source(gimlet, write, """
        void calm() {}
        template <class T> void guard() { try { throw T(); } catch (int) {} catch (...) {} } // t: // -> t
        void never_called() { try { calm(); } catch (int) {} }
        int main() {
            try { calm(); } catch (int) {} // dead
            try { calm(); } catch (...) {}
            guard<int>(); guard<char>();
        }""")


def test_text_reads_like_a_compilers(gimlet, write):
    write("a.cpp", SAMPLE)
    done = gimlet("throws", "a.cpp")
    lines = done.stdout.partition("\n\n")[2].splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert lines[0].startswith("a.cpp:3:12: warning: 'app::Error' is thrown here")
    assert lines[0].endswith("[terminate-uncaught]")
    assert lines[1:3] == ["    3 |     if (n) throw app::Error();", "      |            ^"]
    path = [line.split(": note: ")[0] for line in lines[3:lines.index("")]]
    assert path[:5] == ["a.cpp:6:5", "a.cpp:3:5", "a.cpp:3:12", "a.cpp:5:20", "a.cpp:8:5"]
    assert lines[-1] == "1 possible abort at 1 boundary, 1 dead handler; 1 throw and 2 handlers in 1 program"


def test_map(gimlet, write):
    write("a.cpp", SAMPLE)
    text = gimlet("throws", "a.cpp", "--map").stdout
    assert text[text.index("Throws\n"):].splitlines()[:-2] == [
        "Throws",
        "  a.cpp:3:12: app::Error in 'parse'",
        "      caught at a.cpp:7:23: catch (app::Error)",
        "      aborts at a.cpp:6:5: terminate-uncaught",
        "",
        "Catches",
        "  a.cpp:7:23: catch (app::Error) in 'main'",
        "      from a.cpp:3:12: app::Error",
        "  a.cpp:7:47: catch (int) in 'main'",
        "      receives nothing"]


def test_same_report_for_any_jobs_and_from_a_gim_file(gimlet, write):
    files = [write("a.cpp", SAMPLE).name]
    files += [write(f"{i}.cpp", f"void load(int); int v{i} = (load({i}), 0);").name for i in range(3)]
    first = gimlet("throws", *files, "--map", "-j", 1).stdout
    assert "terminate-static" in first
    assert gimlet("throws", *files, "--map", "-j", 4).stdout == first
    gimlet("extract", *files, "-o", "all.gim")
    assert gimlet("throws", "all.gim", "--map").stdout == first


def test_odd_bytes(gimlet, tmp_path):
    name = os.fsdecode(b'a "\xff\x1b.cpp')
    (tmp_path / name).write_bytes(
        b"\xef\xbb\xbfstruct \xc3\x84 {}; /* \0 */\r\nint main() { /* \xfe\x1b */ throw \xc3\x84(); }\r\n")
    finding, = gimlet.json("throws", name)["findings"]
    assert (finding["file"], finding["line"]) == ('a "\ufffd\x1b.cpp', 2)
    assert "'\xc4'" in finding["message"]
    _, source, caret, *_ = gimlet("throws", name, errors="strict").stdout.split("\n\n")[1].splitlines()
    assert source == "    2 | int main() { /* \ufffd\\x1b */ throw \xc4(); }"
    assert caret.index("^") == source.index("throw")


@pytest.mark.parametrize("arguments, env, words", [
    (["absent.cpp"], {}, ["absent.cpp", "No such file"]),
    (["broken.cpp"], {}, ["broken.cpp", "does not compile"]),
    (["a.cpp"], {"CXX": "absent-g++"}, ["absent-g++", "install"]),
    (["damaged.gim"], {}, ["damaged.gim", "extract"]),
    (["a.cpp", "--unknown=maybe"], {}, ["`report`, `quiet` or `throws`"]),
    (["a.cpp", "--program", "b.cpp"], {}, ["b.cpp", "defines main"]),
    (["a.cpp", "--models", "absent.model"], {}, ["absent.model"]),
])
def test_bad_input(gimlet, write, tmp_path, arguments, env, words):
    write("a.cpp", SAMPLE)
    write("broken.cpp", "int broken(")
    write("damaged.gim", "not a semantic file")
    before = set(tmp_path.iterdir())
    done = gimlet("throws", *arguments, "-o", "report", env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert all(word in done.stderr for word in words), done.stderr
    assert set(tmp_path.iterdir()) == before


def test_keep_going_reports_the_rest_as_incomplete(gimlet, write):
    write("a.cpp", SAMPLE)
    write("broken.cpp", "int broken(")
    done = gimlet("throws", "broken.cpp", "a.cpp", "--keep-going", "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["incomplete"], report["failed"]) == (2, True, ["broken.cpp"])
    assert report["findings"][0]["rule"] == "terminate-uncaught"
    done = gimlet("throws", "broken.cpp", "a.cpp", "--keep-going")
    assert done.returncode == 2 and done.stdout.endswith("incomplete, without 1 failed input\n")
