#include "support/mirror_fixture.hpp"
#include "core/version.hpp"
#include "platform/files_posix.hpp"
#include "platform/host.hpp"
#include "platform/process.hpp"
#include "support/library_fixtures.hpp"

#include <random>

namespace cudaenv::testing {

Mirrored::Mirrored() : platform("linux-" + split(cuda_target_name(), '-').front()) {
    write(root / "etc/cudaenv/config.toml", fmt::format("mirror = \"{}\"\n", server.url()));
}

fs::path Mirrored::component(const std::string& name) const {
    make_folders(base / "parts" / name);
    return base / "parts" / name;
}

void Mirrored::shell(const std::string& script) const {
    REQUIRE(run({"sh", "-ec", script}).status == 0);
}

void Mirrored::reach_package_indexes() {
    const Variables real = process_variables();
    for (const auto& [name, value] : real) {
        if (contains(lower(name), "proxy") || contains(name, "SSL") ||
            contains(name, "CA_BUNDLE") || name.ends_with("_CERT") || contains(name, "_INDEX")) {
            variables[name] = value;
        }
    }
    for (const char* program : {"conda", "mamba", "micromamba"}) {
        if (const auto found = find_program(program, entries_of(real, "PATH"))) {
            variables["MAMBA_EXE"] = found->string();
        }
    }
    variables["CONDA_PKGS_DIRS"] =
        (can_create_in(test_tool(".packages")) ? test_tool(".packages") : base / "packages")
            .string();
}

std::string Mirrored::sha256(const fs::path& file) const {
    return run({"sha256sum", file.string()}).out.substr(0, 64);
}

Strings Mirrored::stored() const {
    Strings names = names_in(store);
    std::erase_if(names, [&](const std::string& name) {
        return name == ".cudaenv" || (is_link(store / name) && path_exists(store / name));
    });
    if (path_exists(store / ".cudaenv/staging")) {
        names.emplace_back("staging");
    }
    return names;
}

void Mirrored::publish(const std::string& release, const std::string& name,
                       const std::string& variant) const {
    write(component(name) / "LICENSE", name);
    const fs::path archive =
        base / "parts" / fmt::format("{}-{}{}-archive.tar.xz", name, release, variant);
    shell(fmt::format("cd {}/parts; XZ_OPT='-0 -T2' tar -cJf {} {}; rm -r {}", base, archive, name,
                      name));
    publish_file(release, name, archive, variant);
}

void Mirrored::publish_file(const std::string& release, const std::string& name,
                            const fs::path& archive, const std::string& variant) const {
    const auto shape = std::ranges::find(library_shapes(), name, &LibraryShape::redist_key);
    const std::string product = shape != library_shapes().end() ? shape->key
                                : name == "cudnn"               ? name
                                                                : "cuda";
    const fs::path redist = served / product / "redist";
    const fs::path file = redist / fmt::format("redistrib_{}.json", release);
    const std::string relative = fmt::format("{}/{}", name, archive.filename());
    make_folders(redist / name);
    remove_tree(redist / relative);
    make_link(redist / relative, archive);
    auto manifest = path_exists(file) ? nlohmann::json::parse(read(file))
                                      : nlohmann::json{{"release_date", "2024-04-03"}};
    auto& builds = manifest[name][platform];
    auto& entry = variant.empty() ? builds : builds[variant];
    entry = {{"relative_path", relative},
             {"sha256", sha256(archive)},
             {"size", std::to_string(file_status(archive).value_or(FileStatus{}).size)}};
    write(file, manifest.dump());
}

void Mirrored::publish_fake_toolkit(const std::string& release) const {
    // It makes whatever file it is asked for, which is enough for the compile check.
    write_script(component("cuda_nvcc") / "bin/nvcc",
                 R"(echo stand-in; [ "$1" != -o ] || : >"$2")");
    std::mt19937 generator(1); // NOLINT: the same bytes every time, which xz cannot shrink
    std::string ballast(300'000, '\0');
    std::ranges::generate(ballast, generator);
    write(component("cuda_nvcc") / "nvvm/bin/cicc", ballast);
    write(component("cuda_cudart") / "include/cuda.h", cuda_header(release));
    write(component("cuda_cudart") / "pkg-config/cudart.pc",
          fmt::format("cudaroot=/usr/local/cuda\nlibdir=${{cudaroot}}/targets/{}/lib\n",
                      cuda_target_name()));
    for (const char* name :
         {"cuda_cudart", "libcublas", "libnpp", "nvidia_driver", "cuda_compat"}) {
        write(component(name) / "lib" / fmt::format("{}.so", name), "");
        publish(release, name);
    }
    publish(release, "cuda_nvcc");
}

void Mirrored::lay_out_real_toolkit(const std::string& tool) const {
    shell(fmt::format(
        R"(cd {0}; mkdir -p {1}/bin; cp -RL nvvm {1}; cp -RL targets/*/include {2}; cp -R targets/*/lib {2}
        cd bin; cp -RL nvcc crt cudafe++ fatbinary nvlink ptxas {1}/bin
        rm -r {1}/nvvm/lib64 {2}/lib/libnvptxcompiler_static.a # They are large, and nvcc needs neither.)",
        test_tool(tool), component("cuda_nvcc"), component("cuda_cudart")));
    // This is NVIDIA's profile. conda-forge's is patched, and would hide a missing lib64.
    write(component("cuda_nvcc") / "bin/nvcc.profile", R"profile(TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
)profile");
}

} // namespace cudaenv::testing
