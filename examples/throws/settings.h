#pragma once

struct RangeError {
    int value;
};

struct WriteError {
    const char *path;
};

struct Store {
    virtual ~Store() = default;
    virtual void write(int volume) = 0;
};

struct Disk : Store {
    explicit Disk(const char *path) : path(path)
    {
    }
    void write(int volume) override;
    const char *path;
};

class Settings
{
public:
    explicit Settings(Store &store) : store(store)
    {
    }
    ~Settings();
    void set_volume(int value);

private:
    Store &store;
    int volume = 0;
    bool is_changed = false;
};
