"""Exceptions that are stored and thrown again elsewhere, and threads that are not joined."""

import pytest
from marks import check_source

FLAGS = [("-std=c++17", "-O0"), ("-std=c++20", "-O2")]


def user_fates(report, line):
    """Leaves out the library's own handlers, which store an exception for a future."""
    fates = set()
    for throw in report["throws"]:
        if throw["line"] == line and throw["cause"] == "ordinary":
            fates |= {place["line"] for place in throw["handlers"] if place["file"] == "a.cpp"}
            fates |= {place["rule"] for place in throw["terminates"]}
    return fates


@pytest.mark.parametrize("flags", FLAGS)
def test_each_exception_ptr_holds_its_own_exceptions(gimlet, write, flags):
    check_source(gimlet, write, """
        #include <exception>
        #include <vector>
        struct A {}; struct B {}; struct C {}; struct D {};
        template <class F> std::exception_ptr attempt(F f) {
            try { f(); }
            catch (...) { return std::current_exception(); }  // kept:
            return nullptr;
        }
        std::vector<std::exception_ptr> failures;
        void keep() { failures.push_back(std::current_exception()); }
        int main(int n, char **) {
            auto a = attempt([n] { if (n) throw A(); });  // -> kept a
            auto b = attempt([n] { if (n) throw B(); });  // -> kept terminate-uncaught
            auto c = std::make_exception_ptr(C());  // -> c
            try { if (n) throw D(); }  // -> listed d
            catch (D &) { keep(); }  // listed:
            try { if (a) std::rethrow_exception(a); }
            catch (A &) {}  // a:
            catch (B &) {}  // dead
            try { if (n) std::rethrow_exception(c); }
            catch (C &) {}  // c:
            try { for (auto &failure : failures) std::rethrow_exception(failure); }
            catch (D &) {}  // d:
            if (b) std::rethrow_exception(b);
        }
        """, *flags)


def test_a_nested_exception_comes_out_of_rethrow_if_nested(gimlet, write):
    check_source(gimlet, write, """
        #include <exception>
        #include <stdexcept>
        struct Inner {};
        void load(int n) {
            try { if (n) throw Inner(); }  // -> wrap terminate-uncaught
            catch (Inner &) {  // wrap:
                std::throw_with_nested(std::runtime_error("load"));  // -> outer
            }
        }
        int main(int n, char **) {
            try { load(n); }
            catch (std::exception &e) { std::rethrow_if_nested(e); }  // outer:
        }
        """)


@pytest.mark.parametrize("flags", FLAGS)
def test_a_futures_exception_surfaces_at_its_own_get(gimlet, write, flags):
    write("a.cpp", """
        #include <future>
        struct A {}; struct B {}; struct C {}; struct D {}; struct E {};
        int first(int n) { if (n) throw A(); return n; }
        int second(int n) { if (n) throw B(); return n; }
        int third(int n) { if (n) throw C(); return n; }
        int fourth(int n) { if (n) throw D(); return n; }
        void fulfil(std::promise<int> promise, int n) {
            try { if (n) throw E(); promise.set_value(n); }
            catch (...) { promise.set_exception(std::current_exception()); }
        }
        int main(int n, char **) {
            auto a = std::async(std::launch::async, first, n);
            auto b = std::async(second, n);
            auto c = std::async(std::launch::async, third, n);
            std::packaged_task<int(int)> task(fourth);
            auto d = task.get_future().share();
            task(n);
            std::promise<int> promise;
            auto e = promise.get_future();
            std::thread(fulfil, std::move(promise), n).detach();
            c.wait();
            try { a.get(); } catch (A &) {}
            try { d.get(); } catch (D &) {}
            try { e.get(); } catch (E &) {}
            return b.get();
        }
        """)
    report = gimlet.json("throws", "a.cpp", "--", *flags)
    assert [user_fates(report, line) for line in (3, 4, 5, 6, 8)] == [
        {22}, {"terminate-uncaught"}, set(), {23}, {9, 24}]
    assert [finding["line"] for finding in report["findings"]] == [4]
    assert report["unknown"] == []


def test_call_once_and_threads_run_only_their_own_function(gimlet, write):
    check_source(gimlet, write, """
        #include <mutex>
        #include <thread>
        struct A {}; struct B {}; struct C {};
        volatile int n;
        void set_up() { if (n) throw A(); }  // -> a
        void work() { if (n) throw B(); }  // -> terminate-thread
        void other() { if (n) throw C(); }  // -> c
        std::once_flag once;
        void (*hook)() = other;
        int main() {
            try { std::call_once(once, set_up); }
            catch (A &) {}  // a:
            std::thread(work).join();
            try { hook(); }
            catch (C &) {}  // c:
        }
        """)


@pytest.mark.parametrize("flags", FLAGS)
def test_unwinding_past_a_running_thread_aborts(gimlet, write, flags):
    check_source(gimlet, write, """
        #include <thread>
        #include <vector>
        volatile int n;
        void idle() {}
        struct Joiner { std::thread &thread; ~Joiner() { thread.join(); } };
        void before_and_after() {
            if (n == 1) throw 1;  // -> all
            std::thread thread(idle);
            if (n == 2) throw 2;  // -> terminate-joinable
            thread.join();
            if (n == 3) throw 3;  // -> all
        }
        void joined_by_a_guard() {
            std::thread thread(idle);
            Joiner joiner{thread};
            if (n) throw 4;  // -> all
        }
        void joined_by_a_handler() {
            std::thread thread(idle);
            try { if (n) throw 5; }  // -> joins all
            catch (...) { thread.join(); throw; }  // joins:
            try { if (n) throw 6; }  // -> terminate-joinable
            catch (char) {}  // dead
            thread.detach();
        }
        void pool() {
            std::vector<std::thread> threads;
            for (int i = 0; i < n; i++) threads.emplace_back(idle);
            if (n == 7) throw 7;  // -> all terminate-joinable
            for (auto &thread : threads) thread.join();
            if (n == 8) throw 8;  // -> all
        }
        int main() {
            try { before_and_after(); joined_by_a_guard(); joined_by_a_handler(); pool(); }
            catch (int) {}  // all:
        }
        """, *flags)


def test_a_coroutines_exception_goes_where_unhandled_exception_sends_it(gimlet, write):
    write("a.cpp", """
        #include <coroutine>
        #include <exception>
        enum Way { SWALLOW, RETHROW, STORE };
        template <Way way> struct Task {
            struct promise_type {
                std::exception_ptr failure;
                Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)};}
                std::suspend_always initial_suspend() { return {}; }
                std::suspend_always final_suspend() noexcept { return {}; }
                void return_void() {}
                void unhandled_exception() {
                    if constexpr (way == RETHROW) throw;
                    if constexpr (way == STORE) failure = std::current_exception();
                }
            };
            std::coroutine_handle<promise_type> handle;
        };
        Task<SWALLOW> a(int n) { if (n) throw 1; co_return; }
        Task<RETHROW> b(int n) { if (n) throw 2; co_return; }
        Task<RETHROW> c(int n) { if (n) throw 3; co_return; }
        Task<STORE> d(int n) { if (n) throw 4; co_return; }
        int main(int n, char **) {
            auto first = a(n); auto second = b(n); auto third = c(n); auto fourth = d(n);
            first.handle.resume();
            try { second.handle.resume(); } catch (int) {}
            fourth.handle.resume();
            try { std::rethrow_exception(fourth.handle.promise().failure); } catch (int) {}
            third.handle.resume();
        }
        """)
    report = gimlet.json("throws", "a.cpp", "--", "-std=c++20")
    # The line of a coroutine has the handler that calls unhandled_exception().
    assert [user_fates(report, line) - {line} for line in (18, 19, 20, 21)] == [
        set(), {25}, {"terminate-uncaught"}, {27}]
    assert report["unknown"] == []
