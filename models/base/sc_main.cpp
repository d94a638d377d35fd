// libsystemc refers to sc_main, which only its own main() would call. This stands apart so that a
// program which uses no SystemC does not load that library, which takes 3 ms.
extern "C" [[gnu::weak, gnu::visibility("default")]] int sc_main(int, char**) { return 1; }
