"""The models of GoogleTest and Qt, against what runs of the real libraries do."""

import re
import shlex
import signal
import subprocess


def check_against_runs(gimlet, source, flags):
    """Each line marked `// case N` throws in the run with that argument. Returns the cases that abort."""
    assert gimlet("wrap", "g++", source.name, "-o", "program", *flags).returncode == 0
    cases = {number: case for number, line in enumerate(source.read_text().splitlines(), 1)
             for case in re.findall(r"// case (\d)", line)}
    aborting = set()
    for line, case in cases.items():
        run = subprocess.run([source.parent / "program", case], capture_output=True, text=True, timeout=60)
        assert f"throwing {case}" in run.stderr
        if run.returncode == -signal.SIGABRT:
            aborting.add(line)
    findings = gimlet.json("throws", "program")["findings"]
    assert {finding["line"] for finding in findings} == aborting, findings
    return {cases[line] for line in aborting}


def test_googletest_catches_what_leaves_a_test(gimlet, write):
    source = write("a.cpp", """
        #include <gtest/gtest.h>
        char chosen;
        bool at(char c) { return chosen == c && fprintf(stderr, "throwing %c", c); }
        struct Checked { ~Checked() { EXPECT_TRUE(chosen == 'x'); } };
        struct Loud { ~Loud() { if (at('1')) throw 1; } };  // case 1
        struct Fixture : testing::Test { void SetUp() override { if (at('2')) throw 2; } };  // case 2
        TEST_F(Fixture, Runs) {
            Checked checked;
            Loud loud;
            if (at('3')) throw 3;  // case 3
        }
        int main(int argc, char **argv) {
            chosen = argv[1][0];
            testing::InitGoogleTest(&argc, argv);
            if (at('4')) throw 4;  // case 4
            return RUN_ALL_TESTS();
        }""")
    assert check_against_runs(gimlet, source, ["-w", "-lgtest", "-pthread"]) == {"1", "4"}


def test_qt_lets_through_what_leaves_a_slot(gimlet, write):
    source = write("a.cpp", """
        #include <QCoreApplication>
        #include <QTimer>
        #include <cstdio>
        char chosen;
        bool at(char c) { return chosen == c && fprintf(stderr, "throwing %c", c); }
        struct Ticker : QObject {
            void timerEvent(QTimerEvent *) override {
                if (at('1')) throw 1;  // case 1
                QCoreApplication::quit();
            }
        };
        int main(int argc, char **argv) {
            chosen = argv[1][0];
            QCoreApplication app(argc, argv);
            QTimer::singleShot(0, &app, [] { if (at('2')) throw 2; });  // case 2
            QTimer::singleShot(0, &app, [] { if (at('3')) throw 3L; });  // case 3
            Ticker ticker;
            ticker.startTimer(1);
            try { return app.exec(); } catch (long) {}
        }""")
    flags = shlex.split(subprocess.check_output(["pkg-config", "--cflags", "--libs", "Qt5Core"], text=True))
    system = [flag.replace("-I", "-isystem", 1) if flag.startswith("-I") else flag for flag in flags]
    assert check_against_runs(gimlet, source, ["-fPIC", *system]) == {"1", "2"}
