"""Optimised loops come back as DO loops over subscripts, and compute what they did."""

import re
import subprocess

import pytest

# Each kernel is SUBROUTINE K<number>(N, M, A, X, IV), with these declarations unless it has its own.
DECLARATIONS = "INTEGER N, M, IV(*)\nDOUBLE PRECISION A(M,*), X(*)\n"
KERNELS = {
    "columns": "DO J = 1, N\nDO I = 1, M\nA(I,J) = A(I,J) + X(I)*J\nEND DO\nEND DO",
    "rows": "DO I = 1, M\nDO J = N, 1, -1\nX(I) = X(I) + A(I,J)\nEND DO\nEND DO",
    "triangle": "DO J = 1, MIN(M, N)\nDO I = J, M\nA(I,J) = A(I,J) - A(J,J)/4\nEND DO\nEND DO",
    "antidiagonal": "DO I = 1, MIN(M, N)\nX(I) = A(M+1-I,I)\nEND DO",
    "stepped": "DO I = 2, M*N, 3\nX(I) = X(I-1) + I\nEND DO\nIV(1) = I",
    "variable_step": "DO I = M*N, 1, -IV(2)\nX(I) = X(I)*0.5D0 + I\nEND DO\nIV(1) = I",
    "search": "DO I = 1, M*N\nIF (X(I) .GT. 0.9D0) GO TO 1\nEND DO\n1 IV(1) = I\nX(I) = -1",
    "while": "I = 1\nDO WHILE (X(I) .LT. 0.9D0 .AND. I .LT. 50)\nX(I) = X(I+1)\nI = I + 2\nEND DO\nIV(1) = I",
    "starts_beyond": "I = 9\nDO WHILE (I .NE. N)\nIF (I .GT. 20) EXIT\nX(I) = I\nI = I + 1\nEND DO",
    "packed": "K = 1\nDO J = 1, N\nDO I = 1, J\nX(K) = X(K) + I\nK = K + 1\nEND DO\nEND DO\nIV(1) = K",
    "compress": "K = 0\nDO I = 1, M*N\nIF (X(I) .GT. 0) THEN\nK = K + 1\nIV(K) = I\nEND IF\nEND DO",
    "gather": "DO I = 1, N*M\nX(I) = X(IV(I)) + X(IAND(IV(I)*77, 15) + 1)\nEND DO",
    "swap": "S = 1\nT = 2\nDO I = 1, N\nU = S\nS = T\nT = U\nX(I) = X(I) + S\nEND DO\nX(9) = T",
    "previous": "K = 0\nL = 7\nDO I = 1, N\nL = K\nK = IV(I)\nEND DO\nIV(1) = L\nIV(2) = K",
    "ranges": "DO I = 1, 30\nK = IV(I) - N - 3\nIF (K .GE. 2 .AND. K .LE. 5) IV(I) = K/3 + MOD(K, 3)\nEND DO",
    "bits": "DO I = 1, 9\nK = N - IV(I)\nIV(I) = ISHFT(K, -3) + IAND(K, 255) + ISHFT(K, 2) + K/8\nEND DO",
    "long_index": "INTEGER*8 L\nDO L = 1, INT(M, 8)*N\nX(L) = X(L) + L\nEND DO",
    "changed_bound": "K = M\nM = M - 1\nDO J = 1, N\nA(1,J) = A(1,J) + 1\nX(M*J+1) = J\nEND DO\nM = K",
    "complex": "INTEGER N, M, IV(*)\nDOUBLE PRECISION X(*)\nCOMPLEX*16 A(M,*), S, T\nS = (0, 1)\n"
               "DO J = 1, N\nT = DCONJG(A(1,J))*(0.5D0, 0.25D0)\nDO I = 1, M\nS = S - DCONJG(A(I,J))*T\n"
               "A(I,J) = A(I,J) + T*DCONJG(S)\nEND DO\nX(J) = DBLE(T) - DIMAG(S)\nEND DO",
    "lower_bounds": "INTEGER N, M, IV(*)\nDOUBLE PRECISION A(0:M,-1:N,*), X(-2:*)\n"
                    "DO K = 1, 2\nDO J = -1, N\nDO I = 0, M\nA(I,J,K) = A(I,J,K) + X(I-2)*J + K\n"
                    "END DO\nEND DO\nEND DO",
    "fixed_shape": "INTEGER N, M, IV(*)\nDOUBLE PRECISION A(7,6,5), X(40)\n"
                   "DO K = 2, 5\nDO I = 1, 7\nDO J = 1, N\nA(I,J,K) = A(8-I,J,K-1) + X(I+J)\n"
                   "END DO\nEND DO\nEND DO",
}
SUBSCRIPTED = {"columns": "A(I,J)", "triangle": "A(I,J)", "packed": "DO I = 1, J", "changed_bound": "A(1,J)"}


def fixed_form(text):
    return re.sub(r"(?m)^(\d*) ?", lambda label: label[1].ljust(6), text) + "\n"


def kernels():
    return "".join(fixed_form(f"SUBROUTINE K{number}(N, M, A, X, IV)\n"
                              f"{'' if 'PRECISION' in code else DECLARATIONS}{code}\nEND")
                   for number, code in enumerate(KERNELS.values()))


def driver():
    calls = "".join(f"CALL TRY({number}, K{number})\n" for number in range(len(KERNELS)))
    externals = "".join(f"EXTERNAL K{number}\n" for number in range(len(KERNELS)))
    return fixed_form(f"""{externals}{calls}END
SUBROUTINE TRY(NUMBER, KERNEL)
DOUBLE PRECISION A(400), X(400)
INTEGER IV(400)
DO N = 0, 6
DO M = 1, 19, 3
DO I = 1, 400
A(I) = COS(DBLE(I))
X(I) = SIN(DBLE(I*M))
IV(I) = MOD(7*I, 11) + 1
END DO
L = M
CALL KERNEL(N, L, A, X, IV)
PRINT *, NUMBER, N, M, SUM(A*[(I, I = 1, 400)])
PRINT *, SUM(X*[(I, I = 1, 400)]), SUM(IV*[(I*1D0, I = 1, 400)])
END DO
END DO
END""")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Links kernels with the driver, and returns what they print."""
    folder = tmp_path_factory.mktemp("induction")
    (folder / "driver.f").write_text(driver())
    subprocess.run(["gfortran", "-w", "-c", "driver.f"], cwd=folder, check=True)

    def output(source):
        (folder / "kernels.f").write_text(source)
        subprocess.run(["gfortran", "-w", "-fcheck=do", "driver.o", "kernels.f"], cwd=folder, check=True)
        return subprocess.run(["./a.out"], cwd=folder, check=True, stdout=subprocess.PIPE, text=True,
                              timeout=20).stdout.splitlines()

    return output


@pytest.mark.parametrize("after, level", [("ssa", "-O0"), ("optimized", "-O1"), ("lim2", "-O2"),
                                          ("optimized", "-O2"), ("optimized", "-Os"), ("optimized", "-O3"),
                                          ("optimized", "-O2 -funroll-loops")])
def test_kernels_compute_the_same(gimlet, write, run, after, level):
    write("k.f", kernels())
    done = gimlet("recover", "k.f", "--after", after, "--", *level.split())
    assert done.returncode == 0, done.stderr
    assert run(done.stdout) == run(kernels())
    routines = dict(zip(KERNELS, done.stdout.split("SUBROUTINE")[1:]))
    for name, element in SUBSCRIPTED.items() if level in ("-O0", "-O1", "-O2") else []:
        assert element in routines[name] and "WHILE" not in routines[name] and "GO TO" not in routines[name]


def test_a_hoisted_value_stays_out_of_its_loop(gimlet, write):
    write("k.f90", "SUBROUTINE K(N, S, T, X)\nREAL X(N)\nDO I = 1, N\nX(I) = X(I) + S*T\nEND DO\nEND\n")
    text = gimlet("recover", "k.f90", "--after", "optimized", "--", "-O1").stdout
    assert re.search(r"(\w+) = [ST]\*[ST]\n +DO I = 1, N\n +X\(I\) = X\(I\) \+ \1\n", text), text
