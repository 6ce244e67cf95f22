#include "sync/python_manager.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// The strongest clue in a file that an installer can be given. One that fits the series comes
/// first.
const Clue* installable_clue(const Evidence& evidence, const Version& series) {
    const Clue* found = nullptr;
    for (const Clue& clue : evidence.clues) {
        const bool is_installable = clue.line > 0 && clue.rank != Clue::Rank::version_file &&
                                    clue.rank != Clue::Rank::image &&
                                    clue.rank != Clue::Rank::bounds;
        if (is_installable &&
            (found == nullptr || (clue.rank == found->rank && clue.cuda.contains(series) &&
                                  !found->cuda.contains(series)))) {
            found = &clue;
        }
    }
    return found;
}

/// A lock file does not say which extra has which build, so this asks the pyproject.toml beside it.
Variant variant_of(const Evidence& evidence, const Clue& clue, const Version& series) {
    for (const Clue& each : evidence.clues) {
        if (clue.variant.name.empty() && clue.rank == Clue::Rank::lock &&
            each.file == clue.file.parent_path() / "pyproject.toml" && each.cuda.contains(series)) {
            return each.variant;
        }
    }
    return clue.variant;
}

/// The option that selects a variant. `for_group` also serves a pixi environment.
std::string option_for(const Variant& variant, std::string_view for_extra,
                       std::string_view for_group) {
    return variant.name.empty()
               ? ""
               : fmt::format(" {}={}", variant.kind == Variant::Kind::extra ? for_extra : for_group,
                             shell_word(variant.name));
}

PythonManager plain_pip(const Evidence& evidence, const Clue& clue, const Version& series,
                        bool is_extension) {
    const std::string name = clue.entry.filename().string();
    const bool needs_index = clue.framework && clue.framework->name == "torch" &&
                             clue.needs_index && clue.cuda.contains(series);
    const std::string index = needs_index ? " --extra-index-url " + torch_index(series) : "";
    if (name != "pyproject.toml" && !name.starts_with("setup.")) {
        return {.install = "pip install -r " + project_word(evidence, clue.entry) + index,
                .keeps_torch = true};
    }
    const std::string package =
        clue.variant.kind == Variant::Kind::extra
            ? shell_word(
                  fmt::format("./{}[{}]",
                              clue.entry.parent_path() == evidence.root
                                  ? fs::path()
                                  : clue.entry.parent_path().lexically_relative(evidence.root),
                              clue.variant.name))
            : project_word(evidence, clue.entry.parent_path()) +
                  option_for(clue.variant, "", "--group");
    return {.install = is_extension ? "" : "pip install -e " + package + index,
            .keeps_torch = true,
            .may_lack_torch = true};
}

} // namespace

PythonManager find_python_manager(const Evidence& evidence, const Version& series,
                                  const Paths& extensions, bool has_uv) {
    const Clue* clue = installable_clue(evidence, series);
    const fs::path file = clue != nullptr ? clue->entry : fs::path();
    const std::string name = file.filename().string();
    // Whether to install one part of a larger project is not ours to say.
    if (clue == nullptr || (file.parent_path() != evidence.root &&
                            (name.ends_with(".toml") || name.ends_with(".lock")))) {
        return {.install = "", .keeps_torch = true, .may_lack_torch = true};
    }
    const std::string text = name == "pyproject.toml" ? read_head(file, 1 << 20).value_or("") : "";
    const auto uses = [&](const std::string& tool) {
        return name == tool + ".lock" || contains(text, "[tool." + tool) ||
               (!text.empty() && path_exists(evidence.root / (tool + ".lock")));
    };
    const Variant variant = variant_of(evidence, *clue, series);
    const bool is_extension = is_one_of(file.parent_path(), extensions);
    if (name == "pixi.toml" || uses("pixi")) {
        const std::string option =
            variant.name == "default" ? "" : option_for(variant, "", "--environment");
        return {"pixi install" + option, "pixi run" + option + " pip"};
    }
    if (uses("poetry") && name != "uv.lock") {
        return {.install = "poetry install --no-root" + option_for(variant, "--extras", "--with"),
                .pip = "poetry run pip",
                .may_lack_torch = !text.empty()};
    }
    if (uses("uv") || (!text.empty() && has_uv)) {
        return {.install = "uv sync" + option_for(variant, "--extra", "--group") +
                           (is_extension ? " --no-install-project" : ""),
                .pip = "uv pip",
                .may_lack_torch = !text.empty()};
    }
    if (name.starts_with("pylock.")) {
        return {"uv venv --allow-existing && uv pip install -r " + project_word(evidence, file),
                "uv pip"};
    }
    if (name.ends_with(".yml") || name.ends_with(".yaml")) {
        return {.install = "conda env create -f " + project_word(evidence, file), .is_conda = true};
    }
    return plain_pip(evidence, *clue, series, is_extension);
}

std::string torch_index(const Version& cuda) {
    return "https://download.pytorch.org/whl/cu" + replaced(cuda.text(), ".", "");
}

std::string project_word(const Evidence& evidence, const fs::path& path) {
    const std::string text = path.lexically_relative(evidence.root).string();
    return shell_word(text.starts_with('.') ? text : "./" + text);
}

} // namespace cudaenv
