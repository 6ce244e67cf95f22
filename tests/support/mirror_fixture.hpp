#pragma once

#include "support/layout_fixtures.hpp"
#include "support/web_server.hpp"

#include <nlohmann/json.hpp>

namespace cudaenv::testing {

/// A machine whose settings name a loopback mirror, so that nothing can reach NVIDIA's server.
struct Mirrored : Sandbox {
    fs::path served = base / "mirror";
    fs::path store = home / ".local/share/cudaenv/installs";
    WebServer server{served};
    /// The system that archives are published for, by the manifests' name.
    std::string platform;

    Mirrored();

    /// An empty directory for a component's files.
    fs::path component(const std::string& name) const;
    /// Packs a component's directory as NVIDIA does, and enters it in the release's manifest.
    void publish(const std::string& release, const std::string& name,
                 const std::string& variant = "") const;
    /// The same for an archive that is made already.
    void publish_file(const std::string& release, const std::string& name, const fs::path& archive,
                      const std::string& variant = "") const;
    /// Tiny stand-ins for nvcc, cudart, cuBLAS, NPP and a driver.
    void publish_fake_toolkit(const std::string& release) const;
    /// Fills cuda_nvcc and cuda_cudart with the real files of a test tool, in NVIDIA's layout.
    void lay_out_real_toolkit(const std::string& tool) const;

    /// Lets commands reach conda-forge and PyPI as this machine does, and use its conda client.
    void reach_package_indexes();

    std::string sha256(const fs::path& file) const;
    void shell(const std::string& script) const;
    /// The names in the store, without its bookkeeping and the working links such as cuda-12.4.
    /// "staging" is added if an install left its staging directory behind.
    Strings stored() const;
};

} // namespace cudaenv::testing
