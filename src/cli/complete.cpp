#include "cli/command.hpp"
#include "cli/common.hpp"
#include "compat/drivers.hpp"
#include "compat/table.hpp"
#include "emit/shell.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

/// Lines of "choice<Tab>description", or a line such as ":files" for the shell's own completion.
class Offers {
public:
    void add(const std::string& choice, const std::string& description) {
        if (!choice.empty() && !is_one_of(choice, choices_)) {
            choices_.push_back(choice);
            text_ += fmt::format("{}\t{}\n", printable(choice), printable(description));
        }
    }
    void delegate(std::string_view kind) { text_ += fmt::format(":{}\n", kind); }
    bool delegates(std::string_view kind) const {
        return contains("\n" + text_, fmt::format("\n:{}\n", kind));
    }
    const std::string& text() const { return text_; }
    const Strings& choices() const { return choices_; }

private:
    Strings choices_;
    std::string text_;
};

void offer_toolkits(Offers& offers, Session& session, Completes kind, const std::string& word) {
    if (word.find_first_of("/.~") == 0) {
        offers.delegate("directories");
        return;
    }
    const std::string origin = kind == Completes::added       ? "added"
                               : kind == Completes::installed ? "installed"
                                                              : "";
    for (const Toolkit& toolkit : session.catalog().toolkits()) {
        if (origin.empty() || toolkit.origin == origin) {
            const std::string root = session.machine().display(toolkit.root);
            const Request request = session.catalog().request_for(toolkit);
            offers.add(request.kind == Request::Kind::path ? toolkit.version.text()
                                                           : request.text(),
                       root);
            offers.add(toolkit.name, root);
        }
    }
    if (origin.empty()) {
        offers.add("latest", "the newest toolkit");
        offers.add("system", "the system's toolkit, as cudaenv link shows it");
    }
    if (kind == Completes::toolkit_or_off) {
        offers.add("off", "no toolkit");
    }
}

void offer_tools(Offers& offers, Session& session) {
    if (const auto target = session.activate().target) {
        for (const char* folder : {"bin", "nvvm/bin"}) {
            for (const fs::path& file : children(target->home / folder)) {
                offers.add(is_program(file) ? file.filename().string() : "", "tool");
            }
        }
    }
}

/// --with takes a list with commas, so each choice repeats what was typed up to the last comma.
void offer_components(Offers& offers, const std::string& word) {
    const std::string typed = word.substr(0, word.rfind(',') + 1);
    for (const Row& row : table_rows("data/components.tsv")) {
        const std::string name = short_name(row["name"]);
        const bool is_spelt_out = word.size() > typed.size() && !(typed + name).starts_with(word);
        offers.add(typed + (is_spelt_out ? row["name"] : name), "component");
    }
}

void offer_present_libraries(Offers& offers, Session& session, const LibraryKind& kind) {
    for (const Library& library : session.catalog().libraries({&kind, 1})) {
        offers.add(library.version.first(2).text(), session.machine().display(library.directory));
    }
}

void offer_library_releases(Offers& offers, const LibraryKind& kind) {
    for (const Row& row : table_rows("data/manifests.tsv", kind.key + "\t")) {
        for (const std::string& release : row.words("releases")) {
            offers.add(version_in(release.substr(0, release.find('-'))).first(2).text(), kind.name);
        }
    }
    offers.delegate("files");
}

void offer_values(Offers& offers, Session& session, const Parameter& parameter,
                  const std::string& word) {
    const Completes kind = parameter.completes;
    switch (kind) {
    case Completes::toolkit:
    case Completes::toolkit_or_off:
    case Completes::added:
    case Completes::installed:
        offer_toolkits(offers, session, kind, word);
        break;
    case Completes::format:
        for (const Format& format : all_formats()) {
            offers.add(std::string(format.name), std::string(format.help));
        }
        break;
    case Completes::shell:
        for (const Shell* shell : all_shells) {
            offers.add(std::string(shell->dialect != nullptr ? shell->name : ""), "shell");
        }
        break;
    case Completes::directory:
        offers.delegate("directories");
        break;
    case Completes::release:
        for (const Version& series : known_series()) {
            offers.add(series >= Version{{10, 1}} ? series.text() : "", "CUDA");
        }
        break;
    case Completes::source:
        for (const Row& row : table_rows("data/sources.tsv")) {
            offers.add(row["name"], row["help"]);
        }
        offers.delegate("files");
        break;
    case Completes::profile:
        offers.add("minimal", "compiler, runtime and headers");
        offers.add("default", "also the libraries that PyTorch extensions need");
        break;
    case Completes::component:
        offer_components(offers, word);
        break;
    case Completes::tool:
        offer_tools(offers, session);
        break;
    case Completes::library:
        offer_present_libraries(offers, session, *find_library_kind(parameter.flag.substr(2)));
        break;
    case Completes::library_to_get:
        offer_library_releases(offers, *find_library_kind(parameter.flag.substr(2)));
        break;
    case Completes::command:
        offers.delegate("commands");
        break;
    case Completes::nothing:
        break;
    }
}

/// `before` is what stands between the command's name and the word under the cursor.
void offer_arguments(Offers& offers, Session& session, const Command& command, Strings before,
                     std::string word) {
    if (command.operand.completes == Completes::command &&
        start_of_program(command, before) < before.size()) {
        offers.delegate("files");
        return;
    }
    if (command.operand.completes == Completes::command && is_one_of("--", before)) {
        offers.delegate("commands");
        return;
    }
    if (const std::size_t equals = word.find('=');
        word.starts_with("--") && equals != std::string::npos) {
        before.push_back(word.substr(0, equals));
        word.erase(0, equals + 1);
    }
    for (const Parameter& option : command.options) {
        if (!option.value.empty() && !before.empty() && before.back() == option.flag) {
            offer_values(offers, session, option, word);
            return;
        }
    }
    if (!word.starts_with('-') && !command.operand.value.empty()) {
        offer_values(offers, session, command.operand, word);
        return;
    }
    for (const Parameter& option : command.options) {
        offers.add(option.flag, option.help);
    }
    offers.add("--help", "show help");
}

Offers offers_for(Session& session, const Strings& words) {
    Offers offers;
    if (words.size() <= 1 || words.front() == "help") {
        for (const Command& command : all_commands()) {
            offers.add(command.name, command.summary);
        }
        if (!words.empty() && words.front().starts_with('-')) {
            offers.add("--help", "show help");
            offers.add("--version", "show cudaenv's version");
        }
    } else if (const Command* command = find_command(words.front())) {
        Strings before(words.begin() + 1, words.end() - 1);
        std::erase(before, "="); // bash splits --flag=value into three words.
        offer_arguments(offers, session, *command, before, words.back());
    }
    return offers;
}

/// tcsh passes the whole command line in a variable, and takes choices without descriptions.
std::string choices_for_line(Session& session, const std::string& line) {
    Strings words = words_in(line, " \t");
    if (line.ends_with(' ')) {
        words.emplace_back();
    }
    const auto program =
        std::find(words.rbegin() + (words.empty() ? 0 : 1), words.rend(), "cudaenv");
    const Offers offers = offers_for(session, {program.base(), words.end()});
    Strings choices = offers.choices();
    // tcsh cannot be told to use its own completion, so that is done here.
    const std::string word = words.empty() ? "" : words.back();
    const std::string folder = word.substr(0, word.rfind('/') + 1);
    if (offers.delegates("files")) {
        for (const std::string& name : names_in(session.machine().working_directory / folder)) {
            choices.push_back(folder + name);
        }
    }
    if (offers.delegates("commands")) {
        for (const std::string& directory : entries_of(session.live(), "PATH")) {
            append(choices, names_in(directory, word));
        }
    }
    return join(choices, "\n") + "\n";
}

} // namespace

int run_complete(Session& session, const Strings& words) {
    const auto line = lookup(session.live(), "COMMAND_LINE");
    print(line && words == Strings{"--line"} ? choices_for_line(session, *line)
                                             : offers_for(session, words).text());
    return exit_done;
}

} // namespace cudaenv
