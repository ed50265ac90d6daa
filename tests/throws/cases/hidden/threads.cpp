#include <algorithm>
#include <array>
#include <memory>
#include <thread>
#include <vector>
static void idle() {}
struct Worker {
    std::thread thread;
    void start() { thread = std::thread(idle); }
    void stop() { if (thread.joinable()) thread.join(); }
};
struct Eager {
    std::thread thread{idle};
};
struct Tidy {
    std::thread thread{idle};
    ~Tidy() { thread.join(); }
};
struct Guard {
    std::thread &thread;
    ~Guard() { if (thread.joinable()) thread.join(); }
};
struct Pool {
    std::vector<std::thread> threads;
    Pool() { threads.emplace_back(idle); }
    ~Pool() { for (auto &thread : threads) thread.join(); }
};

void aborts_at_scope_end() noexcept { std::thread thread(idle); }

void aborts_at_return() noexcept {
    std::thread thread(idle);
    if (yes) return;
    thread.join();
}

void aborts_if_joined_on_one_branch() noexcept {
    std::thread thread(idle);
    if (no) thread.join();
}

void aborts_as_temporary() noexcept { std::thread{idle}; }

void aborts_when_assigned_over() noexcept {
    std::thread thread(idle);
    thread = std::thread(idle);
    thread.join();
}

void aborts_after_move() noexcept {
    std::thread first(idle);
    std::thread second(std::move(first));
}

void aborts_in_vector() noexcept {
    std::vector<std::thread> threads;
    threads.emplace_back(idle);
}

void aborts_as_member() noexcept {
    Worker worker;
    worker.start();
}

void aborts_as_member_by_exception() noexcept {
    try {
        Eager eager;
        fail();
        eager.thread.join();
    } catch (int) {}
}

struct Halfway {
    std::thread thread;
    Halfway() : thread(idle) { fail(); }
    ~Halfway() { thread.join(); }
};
void aborts_in_constructor() noexcept { try { Halfway halfway; } catch (int) {} }

void aborts_as_member_behind_pointer() noexcept {
    auto worker = std::make_unique<Worker>();
    worker->start();
}

void aborts_behind_pointer() noexcept {
    try {
        auto thread = std::make_unique<std::thread>(idle);
        fail();
        thread->join();
    } catch (int) {}
}

struct Careless {
    std::unique_ptr<std::thread> thread;
    void start() { thread.reset(new std::thread(idle)); }
};
void aborts_when_deleted() noexcept {
    auto *careless = new Careless;
    careless->start();
    delete careless;
}

struct Careful {
    std::unique_ptr<std::thread> thread;
    std::vector<std::unique_ptr<std::thread>> more;
    Careful() { thread = std::make_unique<std::thread>(idle); more.push_back(std::make_unique<std::thread>(idle)); }
    ~Careful() { if (thread) thread->join(); thread.reset(); more[0]->join(); }
};
void ends_when_deleted() noexcept { delete new Careful; }

struct Holder { std::thread *thread; };
void aborts_with_address_held() noexcept {
    try {
        std::thread thread(idle);
        Holder holder{&thread};
        fail();
        holder.thread->join();
    } catch (int) {}
}

static std::thread forgotten;
void aborts_as_global() noexcept { forgotten = std::thread(idle); }

static std::thread remembered;
static void finish() { remembered.join(); }
void ends_as_global() noexcept { remembered = std::thread(idle); finish(); }

void ends_joined_or_detached() noexcept {
    std::thread first(idle), second(idle), never;
    first.join();
    if (yes) second.detach(); else second.join();
}

void ends_if_joinable() noexcept {
    std::thread thread(idle);
    if (thread.joinable()) thread.join();
}

void ends_started_on_one_branch() noexcept {
    std::thread thread;
    bool wanted = yes;
    if (wanted) thread = std::thread(idle);
    if (wanted) thread.join();
}

void ends_restarted() noexcept {
    std::thread thread;
    for (int i = 0; i < 2; i++) {
        if (thread.joinable()) thread.join();
        thread = std::thread(idle);
    }
    thread.join();
}

void ends_detached_temporary() noexcept { std::thread(idle).detach(); }

static std::thread spawn() { std::thread thread(idle); return thread; }
void ends_returned() noexcept { spawn().join(); }

void ends_in_vector() noexcept {
    std::vector<std::thread> threads;
    for (int i = 0; i < 2; i++) {
        std::thread thread(idle);
        threads.push_back(std::move(thread));
        threads.push_back(std::thread(idle));
    }
    for (size_t i = 0; i < threads.size(); i++) threads[i].join();
}

void ends_in_array() noexcept {
    std::thread threads[2];
    for (auto &thread : threads) thread = std::thread(idle);
    for (auto &thread : threads) thread.join();
}

void aborts_in_array() noexcept {
    std::thread threads[2];
    threads[yes] = std::thread(idle);
}

void aborts_in_array_by_exception() noexcept {
    try {
        std::thread threads[2];
        for (auto &thread : threads) thread = std::thread(idle);
        fail();
        for (auto &thread : threads) thread.join();
    } catch (int) {}
}

void aborts_in_initialised_array() noexcept {
    try {
        std::thread threads[] = {std::thread(idle), std::thread(idle)};
        fail();
        for (auto &thread : threads) thread.join();
    } catch (int) {}
}

void aborts_in_standard_array() noexcept {
    try {
        std::array<std::thread, 2> threads;
        for (auto &thread : threads) thread = std::thread(idle);
        fail();
        for (auto &thread : threads) thread.join();
    } catch (int) {}
}

void aborts_in_sized_vector() noexcept {
    try {
        std::vector<std::thread> threads(2);
        for (int i = 0; i < 2; i++) threads[i] = std::thread(idle);
        fail();
        for (int i = 0; i < 2; i++) threads[i].join();
    } catch (int) {}
}

static void join_all(std::thread *threads, int count) { while (count--) threads[count].join(); }
void ends_joined_before_the_exception() noexcept {
    try {
        std::thread indexed[2], handed[2], ranged[2];
        std::array<std::thread, 2> standard;
        std::vector<std::thread> sized(2);
        for (int i = 0; i < 2; i++) {
            indexed[i] = std::thread(idle);
            handed[i] = std::thread(idle);
            ranged[i] = std::thread(idle);
            standard[i] = std::thread(idle);
            sized[i] = std::thread(idle);
        }
        for (int i = 0; i < 2; i++) indexed[i].join();
        join_all(handed, 2);
        std::for_each(ranged, ranged + 2, [](std::thread &thread) { thread.join(); });
        for (auto &thread : standard) if (thread.joinable()) thread.join();
        for (size_t i = 0; i < sized.size(); i++) sized[i].join();
        fail();
    } catch (int) {}
}

void ends_stopped() noexcept {
    Worker worker;
    worker.start();
    worker.stop();
    auto other = std::make_unique<Worker>();
    other->start();
    other->stop();
    auto *third = new Worker;
    third->start();
    third->stop();
    delete third;
}

void ends_joined_by_destructors() noexcept {
    try {
        Tidy tidy;
        Pool pool;
        std::thread thread(idle);
        Guard guard{thread};
        fail();
    } catch (int) {}
}

void ends_joined_by_lambda() noexcept {
    std::thread thread(idle);
    auto finish = [&] { thread.join(); };
    finish();
}

void ends_joined_through_pointer() noexcept {
    auto thread = std::make_unique<std::thread>(idle);
    thread->join();
    std::thread other(idle);
    std::thread *alias = &other;
    alias->join();
}

struct Service { virtual void stop() = 0; };
struct Server : Service {
    std::thread thread{idle};
    void stop() override { thread.join(); }
};
void ends_stopped_virtually() noexcept {
    Server server;
    Service &service = server;
    service.stop();
}

void ends_emptied() noexcept {
    std::thread thread(idle);
    thread.join();
    thread = std::thread();
    auto owner = std::make_unique<std::thread>(idle);
    owner->join();
    owner = nullptr;
    std::unique_ptr<std::thread> none(nullptr);
}

void aborts_emptied_while_running() noexcept {
    std::thread thread(idle);
    thread = std::thread();
}

void ends_stopped_by_another_thread() noexcept {
    Worker worker;
    worker.start();
    std::thread([&] { worker.stop(); }).join();
}

struct Immortal {
    std::thread thread;
    std::vector<int> data;
    Immortal() : thread(idle), data(1) {}
};
void ends_never_destroyed() noexcept { new Immortal; }
