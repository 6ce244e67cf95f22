#pragma once

#include "support/layout_fixtures.hpp"

#include <nlohmann/json.hpp>

namespace cudaenv::testing {

/// A machine rebuilt from files. The driver, nvidia-smi, nvcc and gcc are stand-ins.
struct Workstation : Sandbox {
    fs::path bin = base / "bin";
    fs::path system_libraries = root / "usr/lib64";
    fs::path venv = home / "venv";
    fs::path site = venv / fake_site;

    /// Debian 12 with gcc 12, and nothing of NVIDIA's.
    Workstation();

    void set_compiler(const std::string& version) const;
    /// The kernel module, its libraries and its cards.
    void set_driver(const std::string& version, const Strings& models) const;
    /// A file under its full name, and a link under its soname.
    static void add_library(const fs::path& directory, const std::string& soname,
                            const std::string& full_name);
    /// Installs a toolkit, and points PATH, CUDA_HOME, the loader and /usr/local/cuda at it.
    fs::path use_toolkit(const std::string& version, int newest_gcc = 13);
    /// All of a cuDNN 8.
    static void add_cudnn(const fs::path& prefix, const std::string& version);

    // These install stand-ins with the files of the real wheels into `venv`, and activate it.
    void add_package(const std::string& record, const std::string& file = "",
                     const std::string& content = "");
    /// A real shared library from C source, in a package's record. `flags` go to gcc.
    fs::path add_compiled(const std::string& record, const std::string& file,
                          const std::string& source, const Strings& flags = {});
    /// Adds tiny real libraries to the torch from `add_torch`. They define the symbol
    /// _ZN3c103newEv.
    void add_compiled_torch(bool has_cuda = true);
    void add_torch(const std::string& version, const std::string& cuda);
    void add_tensorflow(const std::string& version, const std::string& cuda,
                        const std::string& cudnn);
    void add_paddle(const std::string& version, const std::string& cuda);

    /// Each id with its status, for findings that are warnings or worse.
    std::map<std::string, std::string> problems() const;
    nlohmann::json finding(const std::string& id) const;
};

/// An RTX 3090 with driver 550, CUDA 12.4 and its cuDNN, and a PyTorch to match.
struct HealthyWorkstation : Workstation {
    fs::path toolkit = use_toolkit("12.4");

    HealthyWorkstation();
};

} // namespace cudaenv::testing
