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
