"""Aborts and handlers that no call in the source leads to. The real run of each scenario is the oracle."""

import pytest
from scenarios import check_scenarios

FLAGS = {
    "threads.cpp": ["-std=c++17"],
    "streams.cpp": ["-std=c++17"],
    "overrides.cpp": ["-std=c++17"],
    "callbacks.cpp": ["-std=c++14"],
    "cancellation.cpp": ["-std=c++17"],
    "traps.cpp": ["-std=c++17", "-fnon-call-exceptions"],
    "exception_objects.cpp": ["-std=c++17"],
    "language.cpp": ["-std=c++20", "-fopenmp"],
}


@pytest.mark.parametrize("name", FLAGS)
def test_gimlet_says_what_the_run_does(gimlet, write, name):
    check_scenarios(gimlet, write, name, *FLAGS[name])


def test_main_itself_may_start_or_join_a_member_or_a_global(gimlet, write):
    write("a.cpp", """
        #include <thread>
        static void idle() {}
        struct Service { std::thread worker{idle}; };
        static std::thread joined, forgotten;
        static void start() { joined = std::thread(idle); }
        int main() {
            Service service;
            service.worker.join();
            start();
            joined.join();
            forgotten = std::thread(idle);
        }
        """)
    assert [finding["line"] for finding in gimlet.json("throws", "a.cpp")["findings"]] == [11]
