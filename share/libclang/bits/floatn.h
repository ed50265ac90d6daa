/* Clang lacks the _FloatN types of GCC 7. For an older GCC, glibc declares them itself. */
#pragma push_macro("__GNUC__")
#pragma push_macro("__GNUC_MINOR__")
#if __GNUC__ > 4
#undef __GNUC__
#undef __GNUC_MINOR__
#define __GNUC_MINOR__ 2
#if defined __x86_64__ || defined __i386__ /* where Clang has the __float128 that this implies */
#define __GNUC__ 6
#else
#define __GNUC__ 4
#endif
#endif
#include_next <bits/floatn.h>
#pragma pop_macro("__GNUC_MINOR__")
#pragma pop_macro("__GNUC__")
