#pragma once

#include "platform/files_posix.hpp"
#include "platform/machine.hpp"
#include "support/testing.hpp"

#include <nlohmann/json_fwd.hpp>

namespace cudaenv::testing {

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

/// Text that breaks whatever fails to quote it, and makes a file named "ran" if it is run.
inline const std::string awkward_name = "it's \"a\" $(touch ran) `touch ran` $HOME\n\\ 深度 *;#";

/// A machine of its own: a root directory, a home, and an environment that names only those.
class Sandbox {
public:
    Sandbox();
    ~Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;

    /// A stand-in for a classic toolkit, whose nvcc is a script that prints its release.
    static fs::path fake_toolkit(const fs::path& directory, const std::string& version);
    /// The same, as /usr/local/cuda-VERSION.
    fs::path install(const std::string& version) const;
    /// Puts real toolkits, such as "cuda-12.4", on CUDAENV_PATH.
    void offer(const Strings& tools);
    /// A directory under the home, with a pin unless that is empty.
    fs::path project(const std::string& name, const std::string& pin) const;

    Outcome run(const Strings& command) const;
    Outcome cudaenv(Strings arguments) const;
    /// Runs cudaenv so that file permissions apply to it, even if the tests run as root.
    Outcome cudaenv_unprivileged(Strings arguments) const;
    nlohmann::json json(const Strings& arguments) const;
    /// The environment that `cudaenv exec` gives a program.
    Variables exec_variables(Strings options = {}) const;
    Machine machine() const;

private:
    TemporaryFolder folder_;

public:
    fs::path base;
    fs::path root;
    fs::path home;
    fs::path binary;
    /// Where commands run.
    fs::path directory;
    Variables variables;
    /// The part of PATH that has the system's programs.
    std::string system_path;
};

/// Writes a file, and creates the directories above it. An existing file is overwritten in place.
void write(const fs::path& file, std::string_view content);
void write_script(const fs::path& file, const std::string& body);
std::string read(const fs::path& file);
void set_mode(const fs::path& path, unsigned mode);
/// Reads the output of `env -0`.
Variables parse_variables(const std::string& listing);
std::string utf16(const std::string& ascii, bool big_endian = false);

} // namespace cudaenv::testing
