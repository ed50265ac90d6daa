// Settings that are written back when they go out of scope.
#include "settings.h"

#include <cstdio>

void Disk::write(int volume)
{
    std::FILE *file = std::fopen(path, "w");
    if (!file)
        throw WriteError{path};
    std::fprintf(file, "volume=%d\n", volume);
    std::fclose(file);
}

// A destructor is noexcept unless it says otherwise, so no caller's handler can help here.
Settings::~Settings()
{
    if (is_changed)
        store.write(volume);
}

void Settings::set_volume(int value)
{
    if (value > 11)
        throw RangeError{value};
    volume = value;
    is_changed = true;
}
