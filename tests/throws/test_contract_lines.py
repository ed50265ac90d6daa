"""`contract` and `condition` lines in a user's model."""

import pytest
from bad_contracts import BAD_CONTRACTS

SOURCE = """
    extern "C" long take(long index), count() noexcept, choose() noexcept;
    int main() {
        take(3);
        take(choose());
        if (long n = count(); n < 0 || n > 9) throw 1;
    }"""
MODEL = """
    function take throws Range
    harmless count choose
    contract 'needs $1 >= 0 && $1 < 4 or Range' take
    contract 'return any(0, 9)' count
    condition Range 'the index is from 0 to 3' take
    """


def test_a_users_contract_counts(gimlet, write):
    write("a.cpp", SOURCE)
    write("a.model", MODEL)
    report = gimlet.json("throws", "a.cpp", "--models", "a.model", "--explain", "a.cpp:4")
    assert [finding["line"] for finding in report["findings"]] == [4]
    assert [step["message"] for step in report["explanations"][0]["unproved"]] == [
        "it could not be proved that the index is from 0 to 3"]


@pytest.mark.parametrize("contract, message", BAD_CONTRACTS, ids=lambda text: text[:24])
def test_bad_contract(gimlet, write, contract, message):
    write("a.cpp", "int main() {}")
    write("bad.model", f"harmless f\ncontract '{contract}' f\n")
    done = gimlet("throws", "a.cpp", "--models", "bad.model")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad.model:2: the contract needs " in done.stderr and message in done.stderr
