#pragma once

#include "support/mirror_fixture.hpp"

namespace cudaenv::testing {

fs::path windows_build();

/// cudaenv.exe in a Wine prefix of its own, whose settings name a directory as the mirror.
struct Wine : Mirrored {
    fs::path drive = base / "wine/drive_c";

    Wine();
    ~Wine();
    Wine(const Wine&) = delete;
    Wine& operator=(const Wine&) = delete;

    /// The real file for a Windows path that starts with C:\ in this prefix.
    fs::path at(const std::string& path) const;
    /// Copies the program from tests/doubles/windows_program.cpp. Its name decides what it does.
    static void stand_in(const fs::path& file);
    /// A stand-in for what NVIDIA's installer makes.
    static void add_toolkit(const fs::path& place, const std::string& version);
    /// A stand-in for one toolset of a Visual Studio in C:\VS.
    void add_msvc(const std::string& name, int number) const;

    Outcome wine(Strings words) const;
    /// Runs cudaenv.exe.
    Outcome exe(Strings words) const;
    /// The status, message and fix of one of doctor's findings, or nothing.
    std::string finding(const std::string& id) const;
};

} // namespace cudaenv::testing

#define NEEDS_WINE NEEDS("wine-prefix", cudaenv::testing::windows_build().string())
