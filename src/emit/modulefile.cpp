#include "emit/modulefile.hpp"

namespace cudaenv {
namespace {

struct Language {
    /// Each is a format.
    const char* start;
    const char* require;
    const char* warn;
    const char* set;
    const char* unset;
    const char* prepend;
    const char* escape;
};

constexpr Language lua{
    "-- {0}\nwhatis({1})\n",
    "if mode() == \"load\" and not (isFile({0}) or isDir({0})) then LmodError({1}) end\n",
    "if mode() == \"load\" and not isFile({0}) then LmodMessage({1}) end\n",
    "setenv(\"{}\", {})\n",
    "unsetenv(\"{}\")\n",
    "prepend_path(\"{}\", {})\n",
    "\\{:03d}"};

constexpr Language tcl{
    "#%Module\n# {0}\nmodule-whatis {1}\nconflict {2}\n",
    "if {{[module-info mode load] && ![file exists {0}]}} {{ puts stderr {1}; break }}\n",
    "if {{[module-info mode load] && ![file exists {0}]}} {{ puts stderr {1} }}\n",
    "setenv {} {}\n",
    "unsetenv {}\n",
    "prepend-path {} {}\n",
    "\\{:03o}"};

std::string write_module(const Language& language, const Module& module,
                         const std::string& header) {
    const auto quoted = [&](const std::string& text) {
        std::string word = "\"";
        for (const char character : text) {
            const auto byte = static_cast<unsigned char>(character);
            const bool is_special = byte < ' ' || contains(R"("\$[]{})", {&character, 1});
            word += is_special ? fmt::format(fmt::runtime(language.escape), byte)
                               : std::string(1, character);
        }
        return word + '"';
    };
    std::string text = fmt::format(fmt::runtime(language.start), header, quoted(module.description),
                                   module.family);
    for (const fs::path& path : module.requirements) {
        text +=
            fmt::format(fmt::runtime(language.require), quoted(path.string()),
                        quoted(fmt::format("this module was made for a node that has {}", path)));
    }
    for (const fs::path& path : module.compilers) {
        text += fmt::format(
            fmt::runtime(language.warn), quoted(path.string()),
            quoted(fmt::format(
                "warning: this node lacks {}, so CUDA programs run here but do not compile",
                path)));
    }
    for (const auto& [name, value] : module.plan.scalars) {
        text += fmt::format(fmt::runtime(value ? language.set : language.unset), name,
                            quoted(value.value_or("")));
    }
    for (const auto& [name, change] : module.plan.lists) {
        text +=
            fmt::format(fmt::runtime(language.prepend), name, quoted(join_entries(change.front)));
    }
    return text;
}

} // namespace

std::string as_lua(const Module& module, const std::string& header) {
    return write_module(lua, module, header);
}

std::string as_tcl(const Module& module, const std::string& header) {
    return write_module(tcl, module, header);
}

} // namespace cudaenv
