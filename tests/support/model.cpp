#include "support/model.hpp"
#include "resolve/nvcc_on_path.hpp"

namespace cudaenv::testing {

void put_in_front(Variables& variables, const std::string& name, const std::string& entry) {
    const std::string rest = value_of(variables, name);
    variables[name] = rest.empty() ? entry : entry + ":" + rest;
}

void take_out_first(Variables& variables, const std::string& entry) {
    Strings entries = entries_of(variables, "PATH");
    if (const auto found = std::ranges::find(entries, entry); found != entries.end()) {
        entries.erase(found);
    }
    variables["PATH"] = join_entries(entries);
}

Model::Model(unsigned seed) : generator_(seed) {
    for (const char* name : {"a/deep", "b", "plain", ".config/cudaenv"}) {
        project(name, "");
    }
    reset();
}

void Model::reset() {
    fake_toolkit(rolling, rolling_version);
    write(home / "a/.cudaversion", "11.3");
    write(home / "b/.cudaversion", "12.4");
    remove_tree(home / ".config/cudaenv/config.toml");
    PlainShell plain{variables, home};
    // Half of the users still have exports for a toolkit in their .bashrc.
    if (const fs::path& old = toolkits[below(3)]; below(2) == 0) {
        plain.variables["PATH"] += fmt::format(":{}/bin:/last", old);
        plain.variables["LD_LIBRARY_PATH"] = fmt::format("/first:{}/lib64", old);
        plain.variables["CUDA_HOME"] = old.string();
    }
    shells = {plain};
}

Model::Step Model::next() {
    for (;;) {
        if (auto step = attempt(static_cast<Act>(below(3) == 0 ? 0 : below(16)))) {
            return *step;
        }
    }
}

std::string Model::path_entries() {
    Strings entries(1 + below(2));
    for (std::string& entry : entries) {
        const std::size_t kind = below(5);
        entry = kind < 2    ? (toolkits[below(3)] / "bin").string()
                : kind == 2 ? "/again"
                            : fmt::format("/mine/{}", ++entries_made_);
    }
    return join_entries(entries);
}

std::optional<Model::Step> Model::attempt(Act act) {
    PlainShell& plain = shells.back();
    Variables& mine = plain.variables;
    std::string value = fmt::format("/mine/{}", ++entries_made_);
    switch (act) {
    case Act::upgrade:
        fake_toolkit(rolling, rolling_version = one_of({"12.2", "12.3"}));
        break;
    case Act::cd:
    case Act::interrupted_cd:
    case Act::failing_cd:
    case Act::local_cd:
        plain.directory = value = (home / one_of({"a", "a/deep", "b", "plain"})).string();
        break;
    case Act::edit_pin:
        write(home / one_of({"a", "b"}) / ".cudaversion",
              value = one_of({"11.3", "12.4", "12.9", "12.0", "12.2", "9.9"}));
        break;
    case Act::set_default:
        write(home / ".config/cudaenv/config.toml", value = one_of({"", "11.3", "12.9"}));
        break;
    case Act::override_version:
        value = one_of({"", "", "", "12.9", "off"});
        assign(mine, "CUDAENV_VERSION", value.empty() ? std::nullopt : std::optional(value));
        break;
    case Act::prepend:
        value = path_entries();
        put_in_front(mine, "PATH", value);
        break;
    case Act::append:
        value = path_entries();
        mine["PATH"] += ":" + value;
        break;
    case Act::add_library:
        put_in_front(mine, "LD_LIBRARY_PATH", value);
        break;
    case Act::set_home:
        mine["CUDA_HOME"] = value;
        break;
    case Act::venv:
        if (plain.path_before_venv) {
            mine["PATH"] = *plain.path_before_venv;
            plain.path_before_venv.reset();
            mine.erase("VIRTUAL_ENV");
            return Step{act, ""};
        }
        if (mine.contains("VIRTUAL_ENV")) {
            return std::nullopt;
        }
        plain.path_before_venv = mine["PATH"];
        mine["VIRTUAL_ENV"] = value = venv.string();
        put_in_front(mine, "PATH", value + "/bin");
        break;
    case Act::conda:
        if (mine.erase("CONDA_PREFIX") > 0) {
            take_out_first(mine, (conda / "bin").string());
            return Step{act, ""};
        }
        mine["CONDA_PREFIX"] = value = conda.string();
        put_in_front(mine, "PATH", value + "/bin");
        break;
    case Act::nest:
        if (shells.size() == 3) {
            return std::nullopt;
        }
        shells.push_back(PlainShell{mine, plain.directory});
        break;
    case Act::leave:
        if (shells.size() == 1) {
            return std::nullopt;
        }
        shells.pop_back();
    }
    return Step{act, value};
}

std::string Model::enforced() const {
    const PlainShell& plain = shells.back();
    if (const auto wanted = lookup(plain.variables, "CUDAENV_VERSION")) {
        return *wanted;
    }
    return read(home / (is_within(plain.directory, home / "a") ? "a" : plain.directory.filename()) /
                ".cudaversion");
}

void Model::check(const Variables& live) const {
    const Variables& plain = shells.back().variables;
    const std::string wanted = enforced();
    const std::string active = value_of(live, "CUDAENV_ACTIVE");
    CAPTURE(wanted, value_of(live, "PATH"), value_of(plain, "PATH"));
    if (!wanted.empty()) {
        const bool is_gone = wanted == "9.9" || (wanted == "12.2" && rolling_version != wanted);
        REQUIRE(active == (wanted == "off" || is_gone ? "" : wanted));
    }
    if (!active.empty()) {
        REQUIRE(first_nvcc(live).value_or("") == value_of(live, "CUDA_HOME") + "/bin/nvcc");
        REQUIRE(contains(value_of(live, "CUDA_HOME"),
                         active == "12.2" ? "cuda-rolling" : "cuda-" + active));
    }
    const bool is_untouched =
        active.empty() && (!wanted.empty() || read(home / ".config/cudaenv/config.toml").empty());
    if (is_untouched) {
        REQUIRE(lookup(live, "CUDA_HOME") == lookup(plain, "CUDA_HOME"));
    }
    const auto is_cudas = [](const std::string& entry) { return contains(entry, "/cuda-"); };
    for (const auto& [name, part] : {std::pair{"PATH", "/bin"}, {"LD_LIBRARY_PATH", "/lib64"}}) {
        Strings theirs = entries_of(plain, name);
        Strings shown = entries_of(live, name);
        REQUIRE(shown.size() <= theirs.size() + (active.empty() ? 0 : 1));
        Strings expected = theirs;
        if (is_untouched) {
            REQUIRE(live.contains(name) == plain.contains(name));
        } else if (active.empty()) {
            // The default has stepped aside for the first nvcc, so only other toolkits' entries go.
            const fs::path winner = first_nvcc(plain).value_or("").parent_path().parent_path();
            std::erase_if(expected, [&](const std::string& entry) {
                return is_cudas(entry) && !is_within(entry, winner);
            });
        } else {
            std::erase_if(expected, is_cudas);
            expected.insert(expected.begin(), value_of(live, "CUDA_HOME") + part);
        }
        REQUIRE(shown == expected);
        std::erase_if(theirs, is_cudas);
        std::erase_if(shown, is_cudas);
        REQUIRE(shown == theirs);
    }
    REQUIRE(value_of(live, "_CUDAENV_STATE").size() < 8192);
}

} // namespace cudaenv::testing
