"""`throws --confirm`: the oracle is a plain build, which each script must abort in the way that it claims."""
import contextlib
import ctypes
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

ABORTED = 128 + signal.SIGABRT


def build(folder, *arguments):
    subprocess.run(["g++", *arguments], cwd=folder, check=True)


def confirm(gimlet, *arguments, seconds=60, status=1):
    done = gimlet("throws", "--confirm", seconds, "--reproducers", "out", "--format", "json", *arguments)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)["findings"], done.stderr


def reproduce(folder, finding, program="plain"):
    done = subprocess.run([folder / finding["reproducer"], program], cwd=folder, capture_output=True,
                          errors="replace", timeout=60)
    assert done.returncode == ABORTED, done.stderr
    return done.stderr


def marked_lines(path):
    """What follows `// ` on each line that has it."""
    return {number: line.split("// ")[1] for number, line in enumerate(path.read_text().splitlines(), 1)
            if "// " in line}


CHANNELS = r"""
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    struct Argument {}; struct Input {}; struct File {}; struct Named {}; struct Variable {}; struct Early {};
    struct Odd {};
    static bool holds(FILE *file, const char *word) {
      char line[64];
      return file && fgets(line, sizeof line, file) && !strcmp(line, word);
    }
    static int early() {
      if (getenv("EARLY")) throw Early();  // Early
      return 0;
    }
    static int initialised = early();
    int main(int argc, char **argv) {
      const char *mode = getenv("MODE");
      if (mode && !strcmp(mode, "turbo")) throw Variable();  // Variable
      if (holds(stdin, "quit")) throw Input();  // Input
      if (holds(fopen("etc/app.conf", "r"), "broken")) throw Named();  // Named
      if (argc < 2) return initialised;
      if (!strcmp(argv[1], "--explode")) throw Argument();  // Argument
      if (!strcmp(argv[1], "-'$(touch x)`\\%s\377\n\n")) throw Odd();  // Odd
      if (holds(fopen(argv[1], "r"), "magic")) throw File();  // File
    }
    """


def test_each_channel_is_searched_and_its_script_aborts_a_plain_build(gimlet, write, tmp_path):
    expected = marked_lines(write("a.cpp", CHANNELS))
    findings, _ = confirm(gimlet, "a.cpp")
    assert {finding["line"] for finding in findings} == set(expected)
    plain = Path("odd = 'folder/plain")
    (tmp_path / plain.parent).mkdir()
    build(tmp_path, "a.cpp", "-o", plain)
    for finding in findings:
        assert f"instance of '{expected[finding['line']]}'" in reproduce(tmp_path, finding, plain)
        assert "outside any sandbox" in (tmp_path / finding["reproducer"]).read_text()

    # The next search starts from the corpus, and replaces no file that the user has changed.
    edited = tmp_path / findings[0]["reproducer"]
    edited.write_text("mine")
    again, _ = confirm(gimlet, "a.cpp")
    assert edited.read_text() == "mine"
    assert reproduce(tmp_path, again[0], plain)
    assert again[1:] == findings[1:]


ENDINGS = r"""
    #include <exception>
    #include <stdexcept>
    #include <thread>
    struct A {}; struct B {}; struct Stored {}; struct Again {};
    struct Threaded {}; struct Twice {}; struct Fatal {};
    static void twice(int n) { if (n > 0) throw Twice(); }  // Twice
    static void barrier(int n) noexcept { twice(n); }
    static void again(int n) { try { if (n) throw Again(); } catch (...) { throw; } }  // Again
    static void bare() { throw; }  // without an active exception
    int main(int argc, char **argv) {
      char c = argc > 1 ? *argv[1] : 0;
      if (c == 'a') throw A(); else if (c == 'b') throw B();  // instance of
      std::exception_ptr stored;
      try { if (c == 's') throw Stored(); } catch (...) { stored = std::current_exception(); }  // Stored
      try { if (c) throw 1; } catch (int) {}
      if (stored) std::rethrow_exception(stored);
      again(c == 'r');
      twice(c == 'u');
      barrier(c == 'n');
      if (c == 'e') bare();
      try { if (c == 'h') throw Fatal(); } catch (Fatal) { std::terminate(); }  // Fatal
      if (c == 'm')
        throw std::runtime_error(  // runtime_error
            "several lines");
      if (c == 'l')
        std::stoi(  // invalid_argument
            argv[1]);
      if (c == 't') std::thread([c] { if (c == 't') throw Threaded(); }).join();  // Threaded
      if (c == 'j') {
        std::thread worker([] {});
        if (argc == 2) return 0;  // without an active exception
        worker.join();
      }
    }
    """


def test_an_abort_is_matched_to_its_first_throw_and_its_rule(gimlet, write, tmp_path):
    expected = marked_lines(write("a.cpp", ENDINGS))
    findings, _ = confirm(gimlet, "a.cpp", "--", "-O2")
    build(tmp_path, "a.cpp", "-o", "plain")
    assert {finding["line"] for finding in findings} == set(expected)
    for finding in findings:
        assert expected[finding["line"]] in reproduce(tmp_path, finding)

    def arguments(line):
        return {finding["rule"] if line == 6 else finding["message"].split("'")[1]:
                (tmp_path / finding["reproducer"]).read_text().split('"$@" \'')[1][0]
                for finding in findings if finding["line"] == line}
    assert arguments(6) == {"terminate-uncaught": "u", "terminate-noexcept": "n"}
    assert arguments(12) == {"A": "a", "B": "b"}


def test_values_that_only_a_run_knows_are_learnt_from_its_comparisons(gimlet, write, tmp_path):
    write("a.cpp", r"""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int main(int argc, char **argv) {
          char word[] = "drowssap", line[64] = "";
          for (int i = 0; i < 4; i++) { char c = word[i]; word[i] = word[7 - i]; word[7 - i] = c; }
          volatile int factor = 7919;
          if (argc == 3 && !strcmp(argv[1], word) && atoi(argv[2]) == factor * 1009) throw 1;
          if (!fgets(line, sizeof line, stdin)) return 0;
          unsigned hash = 0;
          for (char *at = line; *at; at++) hash = hash * 31 + *at;
          if (hash * hash * hash == HASH * HASH * HASH) throw 2;
        }
        """)
    write("out/corpus/a.cpp/mine.txt", "a sample")
    digest = sum(byte * 31 ** power for power, byte in enumerate(reversed(b"a sample"))) % 2 ** 32
    findings, _ = confirm(gimlet, "a.cpp", "--", f"-DHASH={digest}u")
    build(tmp_path, "a.cpp", "-o", "plain", f"-DHASH={digest}u")
    assert len(findings) == 2 and all(reproduce(tmp_path, finding) for finding in findings)
    assert "'password' '7990271'" in (tmp_path / findings[0]["reproducer"]).read_text()


def test_what_was_not_predicted_is_reported_and_what_was_suppressed_is_not(gimlet, write, tmp_path):
    write("library.cpp", "void check(int n) { if (n == 3) throw 1.5; }\n")
    build(tmp_path, "-shared", "-fPIC", "library.cpp", "-o", "libcheck.so")
    write("wrong.model", "harmless check\n")
    write("a.cpp", """
        void check(int);
        int main(int argc, char **) {
          if (argc == 2) throw 1;  // gimlet: ignore[terminate-uncaught]
          check(argc);
          if (argc == 4) *(volatile int *)0 = 0;
        }
        """)
    flags = ["a.cpp", "--models", "wrong.model", "--fail-on", "confirmed", "--", "-L.", "-lcheck"]
    (finding,), errors = confirm(gimlet, *flags, seconds=2)
    assert (finding["rule"], finding["line"]) == ("unpredicted-abort", 4) and "'double'" in finding["message"]
    assert "did not predict" in errors and "a.cpp:5: a run crashed here (Segmentation fault)" in errors
    build(tmp_path, "a.cpp", "-o", "plain", "-L.", "-lcheck", f"-Wl,-rpath,{tmp_path}")
    assert "double" in reproduce(tmp_path, finding)
    common = ["throws", "--confirm", 1, "--reproducers", "out"]
    (result,) = json.loads(gimlet(*common, "--format", "sarif", *flags).stdout)["runs"][0]["results"]
    assert result["ruleId"] == "unpredicted-abort"
    assert result["properties"]["reproducer"] == finding["reproducer"]
    text = gimlet(*common, *flags).stdout
    assert "[unpredicted-abort]" in text and finding["reproducer"] in text


def test_a_finding_that_is_not_confirmed_stays_but_need_not_fail(gimlet, write):
    write("a.cpp", """
        #include <unistd.h>
        int main() { if (access("/no/such/file", F_OK) == 0) throw 1; }
        """)
    done = gimlet("throws", "a.cpp", "--confirm", 1, "--fail-on", "confirmed")
    assert done.returncode == 0 and "[terminate-uncaught]" in done.stdout
    assert "confirmed 0 of 1 (not confirmed never means cleared)" in done.stdout
    assert f"are in {gimlet.folder}.cache/gimlet/reproducers/" in done.stderr
    assert os.listdir(gimlet.folder) == ["a.cpp"]
    (finding,) = json.loads(gimlet("throws", "a.cpp", "--format", "json").stdout)["findings"]
    assert finding["reproducer"] is None


def test_a_wrapped_project_with_a_shared_library_and_a_plain_link(gimlet, write, tmp_path):
    write("library.cpp", """
        #include <stdlib.h>
        static int ready = getenv("BREAK") ? throw 2 : 0;
        int parse(const char *text) { if (text[0] == 'o' && text[1] == 'k') throw 1; return ready; }
        """)
    write("main.cpp",
          "int parse(const char *); int main(int n, char **v) { return n > 1 ? parse(v[1]) : 7; }\n")
    link = ["-L.", "-lparse", "-Wl,-rpath,$ORIGIN"]
    for name in ("library", "main"):
        done = gimlet("wrap", "--instrument", "g++", "-O2", "-pipe", "-fPIC", "-c", f"{name}.cpp")
        assert done.returncode == 0, done.stderr
    build(tmp_path, "-shared", "-Wl,-z,defs", "library.o", "-o", "libparse.so")
    build(tmp_path, "main.o", "-o", "app", *link)
    assert subprocess.run([tmp_path / "app"]).returncode == 7
    findings, _ = confirm(gimlet, "app")
    assert [finding["line"] for finding in findings] == [2, 3]
    build(tmp_path, "main.cpp", "library.cpp", "-o", "plain")
    for finding in findings:
        reproduce(tmp_path, finding)

    assert gimlet("wrap", "g++", "main.cpp", "-o", "bare", *link).returncode == 0
    for name, cause in [("bare", "bare: is not instrumented"), ("main.o", "cannot build it"),
                        ("libparse.so", "needs a program to run")]:
        assert cause in confirm(gimlet, name, status=2)[1]


def test_each_program_of_a_database_is_built_with_its_flags(gimlet, write, tmp_path):
    write("shared.cpp", "void check(int n) { if (n == LIMIT) throw 1; }\n")
    write("one.cpp", "void check(int); int main(int n, char **) { check(n); }\n")
    write("two.cpp", "int main(int n, char **) { if (n == 2) throw 2; }\n")
    write("compile_commands.json", json.dumps([
        {"directory": str(tmp_path), "file": f"{name}.cpp",
         "command": f"g++ -DLIMIT=4 -c {name}.cpp -o {name}.o"}
        for name in ("shared", "one", "two")]))
    shared, two = confirm(gimlet, "-p", ".")[0]
    assert not list(tmp_path.glob("*.o"))
    build(tmp_path, "-DLIMIT=4", "one.cpp", "shared.cpp", "-o", "one")
    build(tmp_path, "two.cpp", "-o", "two")
    reproduce(tmp_path, shared, "one")
    reproduce(tmp_path, two, "two")


INTRUDER = r"""
    #include <arpa/inet.h>
    #include <fcntl.h>
    #include <stdlib.h>
    #include <string.h>
    #include <sys/socket.h>
    #include <sys/un.h>
    #include <unistd.h>
    static void reach(int socket, const char *path) {
      sockaddr_un address = {AF_UNIX};
      strcpy(address.sun_path, path);
      if (connect(socket, (sockaddr *)&address, sizeof address) == 0) send(socket, "x", 1, 0);
    }
    int main(int argc, char **) {
      if (close(open("own", O_WRONLY | O_CREAT | O_EXCL, 0600)) != 0) return 1;
      if (getenv("SECRET") || chdir(FOLDER)) return 1;
      unlink("victim");
      unlink("out/kept");
      sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
      connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&address, sizeof address);
      reach(socket(AF_UNIX, SOCK_STREAM, 0), "stream");
      int pair[2];
      if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) == 0) reach(pair[0], "datagram");
      if (argc == 3) throw 1;
    }
    """


def test_the_program_reaches_nothing_outside_the_sandbox(gimlet, write, tmp_path, monkeypatch):
    write("a.cpp", INTRUDER)
    files = [write("victim", ""), write("out/kept", "")]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECRET", "1")
    with socket.create_server(("127.0.0.1", 0)) as tcp, \
            socket.create_server("stream", family=socket.AF_UNIX) as unix, \
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram:
        datagram.bind("datagram")

        def achieved():
            return [not file.exists() for file in files] + [
                bool(select.select([server], [], [], 0)[0]) for server in (tcp, unix, datagram)]
        flags = [f'-DFOLDER="{tmp_path}"', f"-DPORT={tcp.getsockname()[1]}"]
        (finding,), _ = confirm(gimlet, "a.cpp", "--", *flags)
        assert finding["reproducer"] and not any(achieved())
        # Outside, the same run does all of it.
        build(tmp_path, "a.cpp", "-o", "plain", *flags)
        reproduce(tmp_path, finding)
        assert all(achieved())


def test_an_abort_that_the_sandbox_may_have_caused_is_marked(gimlet, write, tmp_path):
    write("a.cpp", """
        #include <stdio.h>
        int main(int argc, char **) {
          if (argc == 3) throw 3;
          if (!fopen(LOG, "w")) throw 4;
        }
        """)
    _, messages = confirm(gimlet, "a.cpp", "--", f'-DLOG="{tmp_path}/log"')
    assert "a.cpp:4: the sandbox had refused a write" in messages and "a.cpp:3: the sandbox" not in messages


def test_a_throw_below_a_librarys_recursion_is_the_predicted_one(gimlet, write):
    write("deep/deep.h", "inline int dive(int n) { if (n == 0) throw 1; return dive(n - 1) + 1; }\n")
    write("a.cpp", "#include <deep.h>\nint main(int n, char **) {\n  return n == 2 && dive(500);\n}\n")
    (finding,), _ = confirm(gimlet, "a.cpp", "--", "-isystem", "deep", "-O0")
    assert (finding["rule"], finding["line"]) == ("terminate-uncaught", 3) and finding["reproducer"]


def has_landlock():
    create_ruleset, ask_version = 444, 1
    return ctypes.CDLL(None).syscall(create_ruleset, None, 0, ask_version) >= 2


@pytest.mark.skipif(not has_landlock(), reason="the kernel has no Landlock")
def test_the_program_cannot_write_to_a_named_pipe(gimlet, write, tmp_path):
    write("a.cpp", """
        #include <fcntl.h>
        #include <unistd.h>
        int main() { throw write(open(PIPE, O_WRONLY), "x", 1); }
        """)
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDWR | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        assert confirm(gimlet, "a.cpp", "--", f'-DPIPE="{tmp_path}/pipe"')[0][0]["reproducer"]
        assert pipe.read(1) is None


def test_limits_hold_and_each_run_starts_afresh(gimlet, write):
    write("a.cpp", """
        #include <fcntl.h>
        #include <stdlib.h>
        #include <sys/stat.h>
        #include <unistd.h>
        int main(int argc, char **) {
          while (argc == 2) pause();
          bool is_fresh = mkdir("folder", 0700) == 0 && mkdir("../other", 0700) == 0;
          int file = open("folder/large", O_WRONLY | O_CREAT, 0600);
          chmod("folder", 0);
          if (argc == 3 && is_fresh && file >= 0 && posix_fallocate(file, 0, 100 << 20) && !malloc(3UL << 30))
            throw 1;
        }
        """)
    assert confirm(gimlet, "a.cpp", "--", "-O0")[0][0]["reproducer"]


def test_a_program_that_never_ends_is_not_passed_over_in_silence(gimlet, write):
    write("a.cpp", "#include <unistd.h>\nint main() { pause(); }\n")
    assert "cannot be searched" in confirm(gimlet, "a.cpp", seconds=1, status=2)[1]


def processes_naming(text):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            found += [line for line in [path.read_bytes()] if text.encode() in line]
    return found


def test_an_interrupt_leaves_no_process_and_no_scratch_folder(gimlet, write, tmp_path):
    write("a.cpp", """
        #include <unistd.h>
        int main(int argc, char **) { if (argc == 1 && fork() == 0) { setsid(); pause(); } }
        """)
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with subprocess.Popen([gimlet.binary, "throws", "a.cpp", "--confirm", "200", "--reproducers", "out"],
                          cwd=tmp_path, env={**os.environ, "TMPDIR": str(scratch)},
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        while not list(scratch.glob("*/engine-*/default/fuzzer_stats")):
            assert process.poll() is None
            time.sleep(0.05)
        assert processes_naming(str(scratch))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert not processes_naming(str(scratch)) and not os.listdir(scratch)


@pytest.mark.parametrize("programs, cause", [
    ({}, "install bubblewrap"),
    ({"bwrap": "echo 'bwrap: no permission' >&2; exit 1"}, "bwrap: no permission"),
    ({"bwrap": f'exec {shutil.which("bwrap")} "$@"'}, "install afl++")])
def test_it_refuses_without_a_sandbox_or_an_engine(gimlet, write, tmp_path, programs, cause):
    write("a.cpp", "int main() { throw 1; }\n")
    for name, body in programs.items():
        write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
    done = gimlet("throws", "a.cpp", "--confirm", 1, env={"PATH": str(tmp_path / "bin")})
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


@pytest.mark.parametrize("options, cause", [
    *((["--confirm", value], "--confirm takes a whole number")
      for value in ("0", "-1", "1.5", "5m", "", "9" * 30)),
    (["--reproducers", "out"], "--reproducers needs --confirm"),
    (["--fail-on", "confirmed"], "--fail-on confirmed needs --confirm"),
    (["--confirm", "1", "--reproducers", "a.cpp"], "--reproducers takes a folder")])
def test_bad_options_are_refused(gimlet, write, options, cause):
    write("a.cpp", "int main() {}\n")
    done = gimlet("throws", "a.cpp", *options)
    assert done.returncode == 2 and cause in done.stderr


def test_calls_of_a_library_on_one_line_each_get_their_own_script(gimlet, write, tmp_path):
    write("item.h", "struct Item { const char *text; Item operator[](int) const; double real() const; };")
    write("item.cpp", """
        #include "item.h"
        #include <stdio.h>
        Item Item::operator[](int) const {
          if (!*text) { fputs("Item::operator[]", stderr); throw 1; }
          return *this;
        }
        double Item::real() const { if (*text == 'x') { fputs("Item::real", stderr); throw 2; } return 0; }
        """)
    write("a.cpp", """
        #include "item.h"
        int main(int argc, char **argv) {
          Item item{argv[argc - 1]};
          double each = item[1].real();
          return each > 0;
        }""")
    build(tmp_path, "-shared", "-fPIC", "item.cpp", "-o", "libitem.so")
    link = ["-L.", "-litem", f"-Wl,-rpath,{tmp_path}"]
    build(tmp_path, "a.cpp", *link, "-o", "plain")
    findings, _ = confirm(gimlet, "a.cpp", "--", *link, seconds=20)
    assert len(findings) == 2
    for finding in findings:
        assert finding["message"].split("'")[1] in reproduce(tmp_path, finding, "./plain")
