#include "platform/host.hpp"

#include "platform/api_windows.hpp"

#include <tlhelp32.h>

namespace cudaenv {
namespace {

HANDLE handle_of(Stream stream) {
    return ::GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

bool is_console(HANDLE handle) {
    DWORD mode = 0;
    return ::GetConsoleMode(handle, &mode) != 0;
}

} // namespace

Variables process_variables() {
    Variables variables;
    wchar_t* block = ::GetEnvironmentStringsW();
    for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
        // A name can start with "=": cmd.exe keeps the working directory of drive C in "=C:".
        if (const std::size_t equals = entry.find(L'=', 1); equals != std::wstring_view::npos) {
            variables.emplace(narrow(entry.substr(0, equals)), narrow(entry.substr(equals + 1)));
        }
    }
    ::FreeEnvironmentStringsW(block);
    return variables;
}

std::optional<fs::path> this_program() {
    std::wstring name(32768, L'\0');
    name.resize(::GetModuleFileNameW(nullptr, name.data(), static_cast<DWORD>(name.size())));
    return name.empty() ? std::nullopt : std::optional<fs::path>(name);
}

fs::path working_directory(const Variables& /*variables*/) {
    std::error_code ignored;
    return fs::current_path(ignored);
}

std::string_view cuda_target_name() {
    return "x86_64-windows";
}

std::string_view multiarch_name() {
    return "x64";
}

int parent_process() {
    const std::vector<Ancestor> above = ancestors();
    return above.empty() ? 0 : above.front().pid;
}

std::vector<Ancestor> ancestors() {
    std::map<DWORD, std::pair<DWORD, std::string>> processes;
    const Handle snapshot = owned(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
    PROCESSENTRY32W entry{};
    entry.dwSize = sizeof entry;
    for (BOOL has_more = ::Process32FirstW(snapshot.get(), &entry); has_more != 0;
         has_more = ::Process32NextW(snapshot.get(), &entry)) {
        processes[entry.th32ProcessID] = {entry.th32ParentProcessID, narrow(entry.szExeFile)};
    }
    std::vector<Ancestor> found;
    for (DWORD pid = processes[::GetCurrentProcessId()].first;
         pid != 0 && processes.contains(pid) && found.size() < 4; pid = processes[pid].first) {
        found.push_back({static_cast<int>(pid), processes[pid].second});
    }
    return found;
}

std::optional<Variables> initial_variables(int /*pid*/) {
    return std::nullopt; // Windows keeps no copy of the variables that a process started with.
}

std::size_t find_text(std::string_view text, std::string_view part, std::size_t from) {
    return text.find(part, from);
}

bool write_stream(Stream stream, std::string_view text) {
    if (!is_console(handle_of(stream))) {
        return write_all(handle_of(stream), text);
    }
    const std::wstring units = wide(text);
    DWORD written = 0;
    return units.empty() ||
           ::WriteConsoleW(handle_of(stream), units.data(), static_cast<DWORD>(units.size()),
                           &written, nullptr) != 0;
}

bool is_terminal(Stream stream) {
    DWORD mode = 0; // Only a console that takes escape sequences counts.
    return ::GetConsoleMode(handle_of(stream), &mode) != 0 &&
           ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool is_redirected_to_file(Stream stream) {
    return ::GetFileType(handle_of(stream)) == FILE_TYPE_DISK;
}

bool is_input_a_terminal() {
    return is_console(::GetStdHandle(STD_INPUT_HANDLE));
}

std::string read_input() {
    std::string piece(64 << 10, '\0');
    DWORD count = 0;
    ::ReadFile(::GetStdHandle(STD_INPUT_HANDLE), piece.data(), static_cast<DWORD>(piece.size()),
               &count, nullptr);
    piece.resize(count);
    return piece;
}

} // namespace cudaenv
