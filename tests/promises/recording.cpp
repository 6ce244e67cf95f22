#include "promises/recording.hpp"

#include "platform/host.hpp"

namespace cudaenv::testing {
namespace {

fs::path promises_directory() {
    return fs::path(CUDAENV_SOURCE) / "tests/promises";
}

/// The hash that ends a modulefile's header: of its name, such as cuda/12.4, and of what follows.
std::string modulefile_seal(const fs::path& file, const std::string& text) {
    const std::size_t header_end = text.find('\n', text.find("cudaenv modulefile 1"));
    return stable_hash((file.parent_path().filename() / file.filename()).string() +
                       text.substr(header_end));
}

std::vector<RecordedEntry> parse_recorded_entries(const std::string& text) {
    std::vector<RecordedEntry> entries;
    for (const std::string& part : split(replaced("\n" + text, "\n==> ", "\n\x1e"), '\x1e')) {
        const std::size_t space = part.find(' ');
        const std::size_t end = part.find('\n');
        if (space < end) {
            entries.push_back({.kind = part.substr(0, space),
                               .subject = part.substr(space + 1, end - space - 1),
                               .text = part.substr(end + 1, part.size() - end - 2)});
        }
    }
    REQUIRE_FALSE(entries.empty());
    return entries;
}

} // namespace

Strings recorded_releases() {
    Strings names = names_in(promises_directory());
    std::erase_if(names,
                  [](const std::string& name) { return !is_folder(promises_directory() / name); });
    return names;
}

Recording::Recording(const std::string& release)
    : source_(promises_directory() / release),
      replacements_{{"/tmp/cudaenv-promises", base.string()},
                    {"/x86_64-linux-gnu", fmt::format("/{}", multiarch_name())},
                    {"targets/x86_64-linux", fmt::format("targets/{}", cuda_target_name())},
                    {"linux-x86_64", "linux-" + split(cuda_target_name(), '-').front()}} {
    learn_hashes();
    for (const char* file : {"machine.txt", "stored.txt"}) {
        for (const RecordedEntry& entry : parse_recorded_entries(read(source_ / file))) {
            unpack(entry);
        }
    }
    make_link(base / "kernel", promises_directory() / "kernel.sh");
    make_link(base / "programs",
              entries_of(variables, "PATH").at(path_exists(base / "older") ? 2 : 1));
    variables["PATH"] = fmt::format("{0}/bin:{1}/bin:{0}/programs", base, root);
    // The views are marked as right for sources of this time.
    REQUIRE(
        run({"find", root.string(), "-exec", "touch", "-hd", "@1700000000", "{}", "+"}).status ==
        0);
}

std::string Recording::text_of(const std::string& file) const {
    REQUIRE(path_exists(source_ / file));
    return moved(read(source_ / file));
}

std::vector<RecordedEntry> Recording::entries_in(const std::string& file) const {
    return parse_recorded_entries(text_of(file));
}

std::string Recording::moved(std::string text) const {
    for (const auto& [recorded, here] : replacements_) {
        text = replaced(std::move(text), recorded, here);
    }
    return text;
}

void Recording::learn_hashes() {
    const std::string hashes =
        read(source_ / "stored.txt") + read(source_ / "shells/bash-answer.txt");
    for (std::string text : split(trim(read(source_ / "hashed.txt")), '\n')) {
        INFO("the release hashed " << text);
        std::ranges::replace(text, '|', '\0');
        const std::string recorded = stable_hash(text);
        const std::string here = stable_hash(moved(text));
        // The state has all sixteen digits, and a view's name has the last ten.
        const bool is_known_answer = contains(hashes, recorded.substr(6));
        REQUIRE(is_known_answer);
        replacements_.emplace_back(recorded, here);
        replacements_.emplace_back(recorded.substr(6), here.substr(6));
    }
}

void Recording::unpack(const RecordedEntry& entry) {
    const fs::path path = moved(entry.subject);
    REQUIRE(is_within(path, root));
    std::string text = moved(entry.text);
    if (contains(text, "cudaenv modulefile 1")) {
        const std::string seal = modulefile_seal(entry.subject, entry.text);
        REQUIRE_THAT(text, has(seal));
        text = replaced(text, seal, modulefile_seal(path, text));
    }
    if (entry.kind == "folder") {
        make_folders(path);
    } else if (entry.kind == "link") {
        make_folders(path.parent_path());
        make_link(path, text);
    } else {
        write(path, text);
        set_mode(path, entry.kind == "program" ? 0755 : 0644);
    }
}

} // namespace cudaenv::testing
