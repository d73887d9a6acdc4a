/* assert() for kernels. A false condition fails the launch, with a report that shows its line. As
 * in C, this file may be included again after NDEBUG has changed. */
#undef assert

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif

#if !defined(static_assert) && !defined(__cplusplus)
#define static_assert _Static_assert
#endif
