/* Without a C library, the compiler chooses these types. */
#if !__STDC_HOSTED__ && __has_include(<stdint-gcc.h>)
#include <stdint-gcc.h>
#else
#include_next <stdint.h>
#endif
