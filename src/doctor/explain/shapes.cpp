#include "doctor/explain/signs.hpp"

#include "compat/libraries.hpp"
#include "compat/providers.hpp"

#include <array>

namespace cudaenv {
namespace {

using Shape = Sign::Shape;

template <typename Parts>
bool contains_any(std::string_view text, const Parts& parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// A name, a path or an option on a line.
struct Word {
    std::string_view text;
    /// The rest of the line.
    std::string_view after;

    /// What follows its last slash.
    std::string_view name() const { return text.substr(text.find_last_of("/\\") + 1); }
    /// Whether a colon follows, and then the reason in some language rather than a line's number.
    bool has_reason() const {
        return after.starts_with(':') && after.size() > 2 && !is_digit(after[1]) && after[1] != ':';
    }
};

std::vector<Word> words_of(std::string_view line) {
    const auto is_inside = [](char each) {
        return (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || is_digit(each) ||
               each == '_' || each == '.' || each == '/' || each == '-' || each == '+' ||
               each == '\\';
    };
    std::vector<Word> words;
    for (std::size_t start = 0, end = 0; start < line.size(); start = end + 1) {
        for (end = start; end < line.size() && is_inside(line[end]);) {
            ++end;
        }
        std::size_t last = end;
        while (last > start && line[last - 1] == '.') {
            --last;
        }
        if (last > start) {
            words.push_back({line.substr(start, last - start), line.substr(last)});
        }
    }
    return words;
}

/// Finds the shape of a line from its names and punctuation, which no translation changes. Words
/// that say "not found" are needed only where a program puts the name inside a sentence of its own.
class LineShape {
public:
    LineShape(std::string_view line, std::string_view lowered)
        : line_(line), lowered_(lowered), words_(words_of(line)) {}

    std::optional<Sign> find() const {
        for (const auto look :
             {&LineShape::symbol, &LineShape::refusal, &LineShape::toolkit_path,
              &LineShape::link_name, &LineShape::header, &LineShape::target, &LineShape::library,
              &LineShape::program, &LineShape::undeclared, &LineShape::system_header}) {
            if (auto sign = (this->*look)()) {
                return sign;
            }
        }
        return std::nullopt;
    }

private:
    bool says_absent() const {
        constexpr std::array words{
            "not found", "no such", "cannot", "can't", "can not", "could not", "couldn't",
            "unable to", "failed to", "missing", "not find", "not exist", "doesn't exist",
            "doesn't contain", "not recognized", "not configured", "error loading", "not loaded",
            "notfound", "required to", "execvp", "... no", "no rule to make", "unsatisfiedlink",
            "dllnotfound", "找不到", "无法", "没有", "未找到", "不存在", "不是内部", "失败", "丢失",
            "見つかりません", "ありません", "できません", "없습니다", "nicht gefunden",
            "kann nicht", "introuvable", "aucun fichier", "impossible", "no se ", "não ",
            "non trovato", "не найден", "Нет такого", "не удал", "no encontr", "ne peut",
            // A Chinese cmd.exe pipes GBK: 找不到, 不是内部, 无法, 未找到 and 丢失.
            "\xd5\xd2\xb2\xbb\xb5\xbd", "\xb2\xbb\xca\xc7\xc4\xda\xb2\xbf", "\xce\xde\xb7\xa8",
            "\xce\xb4\xd5\xd2\xb5\xbd", "\xb6\xaa\xca\xa7"};
        return contains_any(lowered_, words);
    }

    /// The shared library or extension that the line is about: the one before a reason, or else the
    /// first.
    std::string object() const {
        const auto found = std::ranges::find_if(words_, [](const Word& each) {
            return contains(each.name(), ".so") || each.text.ends_with(".pyd");
        });
        const auto named = std::ranges::find_if(words_, [](const Word& each) {
            return contains(each.name(), ".so") && each.has_reason();
        });
        return std::string(named != words_.end()   ? named->text
                           : found != words_.end() ? found->text
                                                   : "");
    }

    std::optional<Sign> symbol() const {
        constexpr std::array marks{
            "undefined symbol", "undefined reference", "unresolved external", "lnk2019",
            "lnk2001",          "symbol lookup",       "symbol not found",    "find symbol",
            "load symbol",      "missing symbol",      "entry point",         "not defined in file",
            "未定义的",         "无法解析的外部",      "nicht definiert",     "référence indéfinie",
            "定義されていない"};
        const bool is_marked = contains_any(lowered_, marks);
        const std::string needer = object();
        for (const Word& word : words_) {
            // "in function `cudaFoo':" names the caller, and a mangled name needs no words around
            // it.
            const bool is_missed = is_marked ? !word.after.starts_with("':")
                                             : (!needer.empty() && word.text.starts_with("_Z") &&
                                                !contains(line_, "0x") && !contains(line_, "#")) ||
                                                   word.after.starts_with(" not found");
            const std::string_view name(word.text.data(),
                                        word.text.size() + (word.after.starts_with("::") ? 2 : 0));
            // Only a function of C++ is shown with its parameters, and CUDA's own are C.
            const bool is_cxx_function = word.after.starts_with('(') && word.text.starts_with("cu");
            // The words cuDNN and cuBLAS look like functions of the driver, such as cuInit.
            const bool is_product = word.text.starts_with("cu") && !word.text.starts_with("cuda") &&
                                    provider_of("libraries", lower(word.text)) != nullptr;
            if (is_missed && !is_cxx_function && !is_product &&
                provider_of_symbol(name) != nullptr && !contains(word.text, ".")) {
                return Sign{Shape::symbol, std::string(word.text.substr(0, 120)), needer};
            }
        }
        const auto needer_library = LibraryName::parse(needer.substr(needer.rfind('/') + 1));
        if (needer_library && contains(lowered_, "version `") &&
            !needer_library->provider->is_torch() && !contains(line_, "GLIBC") &&
            !contains(line_, "CXXABI")) {
            return Sign{Shape::library_version, needer.substr(needer.rfind('/') + 1), needer};
        }
        if (const std::size_t at = lowered_.find("undefined symbol: ");
            needer_library && at != std::string_view::npos) {
            return Sign{Shape::symbol,
                        std::string(line_.substr(
                            at + 18, std::min<std::size_t>(line_.find(',', at) - at - 18, 120))),
                        needer};
        }
        return std::nullopt;
    }

    /// What nvcc, ptxas and clang refuse. NVIDIA's tools are never translated.
    std::optional<Sign> refusal() const {
        if (const std::size_t at = lowered_.find("unsupported .version ");
            at != std::string_view::npos) {
            return Sign{Shape::ptx_version, std::string(line_.substr(at + 21, 8))};
        }
        const bool is_about_gpu = contains_any(
            lowered_, std::array{"unsupported gpu architecture", "not defined for option 'gpu-",
                                 "unsupported cuda gpu architecture", "unsupported .target",
                                 "does not support .target"});
        for (const Word& word : words_) {
            if (is_about_gpu &&
                (word.text.starts_with("sm_") || word.text.starts_with("compute_"))) {
                return Sign{Shape::architecture, std::string(word.text)};
            }
        }
        const std::size_t quote = line_.find('\'', std::min(lowered_.find("fatal"), line_.size()));
        if (contains(lowered_, "nvcc fatal") && quote != std::string_view::npos &&
            contains_any(lowered_, std::array{"unknown option", "not defined for option",
                                              "expected a number"})) {
            return Sign{Shape::option,
                        std::string(line_.substr(
                            quote + 1,
                            std::min<std::size_t>(line_.find('\'', quote + 1) - quote - 1, 80)))};
        }
        return std::nullopt;
    }

    /// A CUDA_HOME that is a list, as after `export CUDA_HOME=$CUDA_HOME:/usr/local/cuda`.
    std::optional<Sign> toolkit_path() const {
        if (!contains(line_, ":/")) {
            return std::nullopt;
        }
        for (const std::string& piece : words_in(line_, " \"'`=")) {
            std::string_view home = piece;
            const std::size_t end = consume(home, "-I") && contains(home, "cuda")
                                        ? home.rfind("/include")
                                    : contains(line_, "CUDA_HOME='" + piece) ? home.size()
                                    : home.ends_with("/bin/nvcc") || home.ends_with("/bin/nvcc:")
                                        ? home.rfind("/bin/nvcc")
                                        : 0;
            home = home.substr(0, end);
            if (home.starts_with(":/") ||
                (home.starts_with('/') && (contains(home, ":/") || home.ends_with(':')))) {
                return Sign{Shape::toolkit_path, std::string(home)};
            }
        }
        return std::nullopt;
    }

    std::optional<Sign> link_name() const {
        const bool is_from_linker =
            contains_any(lowered_, std::array{"ld:", "ld.exe:", "ld.lld:", "ld.gold:", "ld.bfd:",
                                              "mold:", "ld : ", "cannot find -l"});
        const bool is_from_microsofts = contains(line_, "LNK1181") || contains(line_, "LNK1104");
        for (const Word& word : words_) {
            std::string_view stem = word.name();
            if ((is_from_linker && consume(stem, "-l")) ||
                (is_from_microsofts && stem.ends_with(".lib"))) {
                stem = stem.substr(0, stem.find('.'));
                if (const Provider* provider = provider_of("libraries", stem);
                    provider != nullptr && !contains(lowered_, "skipping")) {
                    return Sign{Shape::link_name, std::string(stem)};
                }
            }
        }
        return std::nullopt;
    }

    std::optional<Sign> header() const {
        for (const Word& word : words_) {
            std::string_view name = word.text;
            const bool is_quoted = word.after.starts_with('\'') || word.after.starts_with('"');
            const bool is_path = name.starts_with('/') || contains(name, "include");
            // gcc's "fatal error: NAME: reason" has a colon on each side in every locale.
            const bool is_between_colons =
                word.has_reason() && !is_path &&
                contains(line_.substr(0, static_cast<std::size_t>(name.data() - line_.data())),
                         ": ");
            name = is_path ? word.name() : name;
            const bool is_header = name.ends_with(".h") || name.ends_with(".hpp") ||
                                   name.ends_with(".cuh") ||
                                   (contains(name, "/") && !contains(name, "."));
            const bool is_error_location =
                word.after.starts_with('(') || (word.after.starts_with(':') && !word.has_reason());
            if (is_header && !is_error_location && provider_of("headers", name) != nullptr &&
                !contains(line_, "#include") &&
                (is_between_colons || (is_quoted && contains(line_, "C1083")) || says_absent())) {
                return Sign{Shape::header, std::string(name)};
            }
        }
        return std::nullopt;
    }

    std::optional<Sign> target() const {
        const std::size_t at = line_.find("CUDA::");
        if (at == std::string_view::npos || !(trim(line_).starts_with("CUDA::") || says_absent() ||
                                              contains(lowered_, "links to"))) {
            return std::nullopt;
        }
        const std::string_view name =
            line_.substr(at + 6, line_.find_first_of(" \"'", at) - at - 6);
        return provider_of("libraries", name) != nullptr || name == "cuda_driver"
                   ? std::optional(Sign{Shape::target, std::string(name)})
                   : std::nullopt;
    }

    std::optional<Sign> library() const {
        std::optional<Sign> found;
        for (const Word& word : words_) {
            const std::string_view name = word.name();
            if ((!contains(name, ".so") && !name.ends_with(".dll")) || !LibraryName::parse(name)) {
                continue;
            }
            // The loader's "NAME: reason" has a bare name, where its other messages have a path.
            const bool is_report =
                std::ranges::any_of(std::array{": loaded", ": version ", ": found", ": OK", ": /"},
                                    [&](const char* each) { return word.after.starts_with(each); });
            if (word.has_reason() && !is_report && name == word.text && name.starts_with("lib")) {
                return Sign{Shape::library, std::string(name)};
            }
            const bool is_dependent = contains(lowered_, "dependenc") ||
                                      contains(lowered_, "needed by " + lower(word.text));
            if (!found && says_absent() &&
                !(is_dependent &&
                  LibraryName::parse(name).value_or(LibraryName{}).provider->is_torch())) {
                found = Sign{Shape::library, std::string(name)};
            }
        }
        return found;
    }

    std::optional<Sign> program() const {
        for (const Word& word : words_) {
            const std::string_view name = word.name().substr(0, word.name().find(".exe"));
            // The line must be about the program, and not be its command line or its own message.
            const bool is_subject =
                (word.after.size() < 160 && !word.after.starts_with(" -") &&
                 !word.after.starts_with("  ") && !word.after.starts_with(" fatal") &&
                 !word.after.starts_with(" warning") && !word.after.starts_with(" error") &&
                 !word.after.starts_with(" note") && !word.after.starts_with(" /"));
            if (provider_of("programs", name) != nullptr && is_subject && says_absent() &&
                !contains(lowered_, "failed with exit") && !contains(lowered_, "non-zero")) {
                return Sign{Shape::program, std::string(name), std::string(word.text)};
            }
        }
        return std::nullopt;
    }

    std::optional<Sign> undeclared() const {
        constexpr std::array marks{"is undefined",
                                   "not declared",
                                   "not been declared",
                                   "undeclared",
                                   "does not name a type",
                                   "unknown type name",
                                   "has no member",
                                   "c2065",
                                   "c3861",
                                   "未声明",
                                   "尚未声明",
                                   "未定义",
                                   "no instance of function",
                                   "arguments to function",
                                   "arguments in function call"};
        if (!contains_any(lowered_, marks)) {
            return std::nullopt;
        }
        for (const Word& word : words_) {
            const bool is_quoted =
                word.after.starts_with('"') || word.after.starts_with('\'') ||
                (word.after.starts_with('(') && contains(lowered_, "arguments to"));
            const Provider* provider = is_quoted ? provider_of_symbol(word.text) : nullptr;
            // A function's name may also be the project's own typo, or lack an #include.
            if (provider != nullptr && !provider->is_torch() && !contains(word.text, ".") &&
                (toolkits_with(word.text) || find_library_kind(provider->name) != nullptr ||
                 (provider->name != "cuda_cudart" && word.text.starts_with("CU")) ||
                 word.text.starts_with("cudaDevAttr"))) {
                return Sign{Shape::undeclared, std::string(word.text)};
            }
        }
        return std::nullopt;
    }

    /// nvcc's front end writes "FILE(LINE): error".
    std::optional<Sign> system_header() const {
        const std::size_t end = line_.find("): error");
        const std::string_view file = trim(line_.substr(0, line_.rfind('(', end)));
        const bool is_system =
            contains_any(file, std::array{"/include/c++/", "/usr/include/bits/", "-linux-gnu/bits/",
                                          "/lib/gcc/", "/usr/include/stdlib.h",
                                          "/usr/include/stdio.h", "\\MSVC\\", "/MSVC/"});
        // MSVC numbers its errors, as in "error C2039", and nvcc does not.
        if (end == std::string_view::npos || !is_system || contains(lowered_, "error c")) {
            return std::nullopt;
        }
        // The project's own mistakes also surface inside the library's templates.
        if (contains_any(lowered_, std::array{"static assertion", "no instance of", "no operator",
                                              "no suitable", "cannot be referenced",
                                              "incomplete type", "calling a __"})) {
            return std::nullopt;
        }
        return Sign{Shape::system_header, "", std::string(file.substr(0, 200))};
    }

    std::string_view line_;
    std::string_view lowered_;
    std::vector<Word> words_;
};

} // namespace

std::optional<Sign> shape_in(std::string_view line, std::string_view lowered) {
    // Most lines of a long log name nothing that could have a shape.
    constexpr std::array names{"cu",  "nv",       "nccl", "ptx",  "torch", "c10",
                               "_z",  "): error", "gpu",  "cicc", "__",    "thrust",
                               "npp", "symbol",   ".h",   ".so",  ".dll"};
    constexpr std::array troubles{": ",   ":/",      "not ",        "n't ",   "unable",
                                  "fail", "missing", "unsupported", "cuda::", "... no"};
    const bool is_translated =
        std::ranges::any_of(line, [](unsigned char each) { return each >= 0x80; });
    return (is_translated || contains_any(lowered, troubles)) && contains_any(lowered, names)
               ? LineShape(line, lowered).find()
               : std::nullopt;
}

} // namespace cudaenv
