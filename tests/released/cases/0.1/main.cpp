namespace db {
struct Error { virtual ~Error(); };
void open(const char *name);
}
struct Late {};
void close(int code) noexcept { if (code) throw Late(); }
int main(int count, char **words) {
    try {
        db::open(words[1]);
    } catch (db::Error &) {
        return 1;
    }
    close(count - 1);
    if (count > 2) throw 7;
}
