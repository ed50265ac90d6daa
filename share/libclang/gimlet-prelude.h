/* Read before each unit when libclang has another compiler's macros, so that it parses what they select. */
#pragma clang system_header

/* No flag can give libclang other sizes than those that it knows for the target. */
#define __gimlet_size(type, size) \
    _Static_assert(sizeof(type) == size, "libclang and the compiler differ on the size of " #type);
__gimlet_size(short, __SIZEOF_SHORT__)
__gimlet_size(int, __SIZEOF_INT__)
__gimlet_size(long, __SIZEOF_LONG__)
__gimlet_size(long long, __SIZEOF_LONG_LONG__)
__gimlet_size(void *, __SIZEOF_POINTER__)
__gimlet_size(double, __SIZEOF_DOUBLE__)
__gimlet_size(long double, __SIZEOF_LONG_DOUBLE__)
#undef __gimlet_size

#ifndef __clang__

/* What Clang's own headers expect of it. */
#define __BOOL_WIDTH__ 8
#define __LLONG_WIDTH__ __LONG_LONG_WIDTH__
#define __CLANG_ATOMIC_BOOL_LOCK_FREE __GCC_ATOMIC_BOOL_LOCK_FREE
#define __CLANG_ATOMIC_CHAR_LOCK_FREE __GCC_ATOMIC_CHAR_LOCK_FREE
#define __CLANG_ATOMIC_CHAR8_T_LOCK_FREE __GCC_ATOMIC_CHAR_LOCK_FREE
#define __CLANG_ATOMIC_CHAR16_T_LOCK_FREE __GCC_ATOMIC_CHAR16_T_LOCK_FREE
#define __CLANG_ATOMIC_CHAR32_T_LOCK_FREE __GCC_ATOMIC_CHAR32_T_LOCK_FREE
#define __CLANG_ATOMIC_WCHAR_T_LOCK_FREE __GCC_ATOMIC_WCHAR_T_LOCK_FREE
#define __CLANG_ATOMIC_SHORT_LOCK_FREE __GCC_ATOMIC_SHORT_LOCK_FREE
#define __CLANG_ATOMIC_INT_LOCK_FREE __GCC_ATOMIC_INT_LOCK_FREE
#define __CLANG_ATOMIC_LONG_LOCK_FREE __GCC_ATOMIC_LONG_LOCK_FREE
#define __CLANG_ATOMIC_LLONG_LOCK_FREE __GCC_ATOMIC_LLONG_LOCK_FREE
#define __CLANG_ATOMIC_POINTER_LOCK_FREE __GCC_ATOMIC_POINTER_LOCK_FREE

/* What GCC has and Clang lacks. With arguments, this attribute only names the function that frees. */
#define __malloc__(...)
#define __builtin_va_arg_pack() 0
#define __builtin_va_arg_pack_len() 0
#define __builtin_speculation_safe_value(value, ...) (value)
#define __builtin_assoc_barrier(value) (value)
#ifdef __SEG_FS
#define __seg_fs __attribute__((address_space(257)))
#define __seg_gs __attribute__((address_space(256)))
#endif
#ifdef __x86_64__
#define __builtin_sysv_va_list __builtin_va_list
#endif
#ifdef __SIZEOF_FLOAT80__
#define __float80 long double
#endif

#endif
