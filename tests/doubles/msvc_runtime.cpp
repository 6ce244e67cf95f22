// A double of the parts of MSVC's runtime that NVIDIA's cudart.lib calls, so that MinGW can link
// it. They guard the stack, and here they guard nothing.

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {

std::uint64_t __security_cookie = 1;

// MSVC expects every register back as it was.
__attribute__((naked)) void __security_check_cookie() {
    __asm__("ret");
}

__attribute__((naked)) void __chkstk() {
    __asm__("jmp ___chkstk_ms");
}

int __GSHandlerCheck() {
    return 1;
}

void __report_rangecheckfailure() {}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
