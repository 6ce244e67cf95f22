#include "project/choice.hpp"
#include "core/unicode.hpp"

#include <array>

namespace cudaenv {
namespace {

Request parse_cuda(std::string_view value) {
    Request request = Request::parse(value);
    if (request.kind == Request::Kind::path) {
        throw Error("a path cannot choose a toolkit here",
                    "register it with cudaenv add PATH, then give its version or name");
    }
    return request;
}

std::string parse_host_compiler(std::string_view value) {
    const std::string plain = with_plain_spaces(value);
    for (const auto& [typed, family] :
         {std::pair{"gcc-", "gcc"}, {"g++-", "gcc"}, {"clang-", "clang"}, {"clang++-", "clang"}}) {
        std::string_view rest = trim(plain);
        if (const auto major = consume(rest, typed) ? parse_number(rest) : std::nullopt) {
            return fmt::format("{}-{}", family, *major);
        }
    }
    throw Error(fmt::format("'{}' is not gcc-N or clang-N", value),
                R"(write it as: host_compiler = "gcc-12")");
}

/// Adds one entry of "architectures" or "components". Returns what is wrong with a bad one.
std::optional<Problem> take_item(Preferences& preferences, std::string_view key,
                                 const std::string& item) {
    if (key == "architectures") {
        const auto architecture = Architecture::parse(item);
        if (!architecture) {
            return Problem{fmt::format("'{}' is not a compute capability", item),
                           R"(write each as "8.6", "sm_90" or "9.0+PTX")"};
        }
        preferences.architectures.push_back(*architecture);
    } else if (const LibraryKind* kind = find_library_kind(lower(item))) {
        return Problem{fmt::format("{} is a library, not a component", kind->name),
                       fmt::format(R"(give it its own line: {} = "VERSION")", kind->key)};
    } else {
        try {
            preferences.components.insert(typed_component(item));
        } catch (const Error& error) {
            return error.problem();
        }
    }
    return std::nullopt;
}

LibraryPath parse_library_path(std::string_view value) {
    const std::string word = lower(trim(with_plain_spaces(value)));
    if (word == "auto") {
        return LibraryPath::automatic;
    }
    if (is_one_of(word, std::array{"on", "true", "off", "false"})) {
        return word == "on" || word == "true" ? LibraryPath::on : LibraryPath::off;
    }
    throw Error(fmt::format("'{}' is not auto, on or off", value),
                R"(write it as: library_path = "auto")");
}

} // namespace

void Preferences::complete_with(const Preferences& weaker) {
    libraries.insert(weaker.libraries.begin(), weaker.libraries.end());
    host_compiler = host_compiler ? host_compiler : weaker.host_compiler;
    library_path = library_path ? library_path : weaker.library_path;
    components.insert(weaker.components.begin(), weaker.components.end());
    architectures = architectures.empty() ? weaker.architectures : architectures;
}

Choice read_choice(const Document& document, const Strings& other_keys,
                   std::vector<Problem>& warnings) {
    Strings keys{"cuda", "host_compiler", "library_path", "components", "architectures"};
    append(keys, library_keys());
    append(keys, other_keys);
    const auto is_known = [&](const std::string& key, std::size_t line) {
        if (is_one_of(key, keys)) {
            return true;
        }
        const auto meant = closest(key, keys);
        warnings.push_back(document.problem_at(
            line, fmt::format("the unknown key '{}' has no effect", key),
            meant ? fmt::format("did you mean {}?", *meant) : "see: man cudaenv-files"));
        return false;
    };
    for (const Document::Section& section : document.sections()) {
        is_known(section.name, section.line);
    }

    Choice choice;
    for (const auto& [key, value, line, items] : document.entries()) {
        if (!is_known(key, line)) {
            continue;
        }
        if (key == "components" || key == "architectures") {
            for (const std::string& item :
                 words_in(with_plain_spaces(value.value_or(join(items, " "))), " \t,;")) {
                // Release 0.1.0 only warned about these keys, so a bad entry must be no error.
                if (const auto problem = take_item(choice.preferences, key, item)) {
                    warnings.push_back(document.problem_at(
                        line, problem->cause + ", so it is ignored", problem->remedy));
                }
            }
            continue;
        }
        try {
            if (!value) {
                throw Error(fmt::format("{} takes one value", key),
                            fmt::format(R"(write it as: {} = "...")", key));
            }
            if (key == "cuda" || key == "default") {
                if (choice.cuda) {
                    throw Error("cuda and default mean the same", "keep one of them");
                }
                choice.cuda = parse_cuda(*value);
            } else if (const LibraryKind* kind = find_library_kind(key)) {
                choice.preferences.libraries[kind] = kind->parse_version(*value);
            } else if (key == "host_compiler") {
                choice.preferences.host_compiler = parse_host_compiler(*value);
            } else if (key == "library_path") {
                choice.preferences.library_path = parse_library_path(*value);
            }
        } catch (const Error& error) {
            throw Error(document.problem_at(line, error.what(), error.problem().remedy));
        }
    }
    return choice;
}

} // namespace cudaenv
