struct base { virtual int get() { return 1; } };
struct guard { ~guard(); };
int pick(base &b, int n) throw(int)
{
    guard held;
    try {
        if (n) throw n;
    } catch (long) {
        return b.get();
    } catch (...) {
        throw;
    }
    return 0;
}
