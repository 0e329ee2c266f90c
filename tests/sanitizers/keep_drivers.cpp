// Linked into sanitized builds only. Once a graphics driver is unloaded, LeakSanitizer takes what its globals held for
// leaks, and cannot name the library.
extern "C" int dlclose(void* /*library*/) { return 0; }
