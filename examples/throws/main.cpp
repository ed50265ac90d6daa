// Seems to handle every error, yet aborts when the file cannot be written:
//     g++ *.cpp -o volume && ./volume /no/such/folder/settings 7
#include "settings.h"

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv)
{
    if (argc != 3) {
        std::puts("usage: volume FILE NUMBER");
        return 2;
    }
    try {
        Disk disk(argv[1]);
        Settings settings(disk);
        settings.set_volume(std::atoi(argv[2]));
        return 0;
    } catch (const RangeError &error) {
        std::printf("%d is too loud\n", error.value);
    } catch (const WriteError &error) {
        std::printf("cannot write %s\n", error.path);
    }
    return 1;
}
