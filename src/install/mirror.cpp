#include "install/mirror.hpp"

#include "platform/files.hpp"

#include <array>
#include <thread>

namespace cudaenv {
namespace {

// curl's exit codes.
constexpr int http_error = 22;
constexpr int write_error = 23;
constexpr int killed_for_file_size = 128 + 25; // SIGXFSZ
constexpr std::array certificate_errors{51, 60, 77};
constexpr std::array hopeless_errors{1, 2, 3, 47, 63, 126};

/// The words after the code in "curl: (22) The requested URL returned error: 404 Not Found".
std::string reason_in(const Completion& curl) {
    const std::size_t start = curl.output.rfind("curl: (");
    if (start == std::string::npos) {
        return curl.timed_out ? "it did not end"
                              : fmt::format("curl ended with status {}", curl.status);
    }
    const std::string line = curl.output.substr(start, curl.output.find('\n', start) - start);
    return std::string(trim(line.substr(line.find(')') + 1)));
}

std::string percent_encoded(const std::string& path) {
    std::string text;
    for (const char character : path) {
        const bool is_plain = std::isalnum(static_cast<unsigned char>(character)) != 0 ||
                              contains("/.-_", {&character, 1});
        text += is_plain ? std::string(1, character)
                         : fmt::format("%{:02X}", static_cast<unsigned char>(character));
    }
    return text;
}

std::string percent_decoded(std::string text) {
    for (std::size_t at = 0; (at = text.find('%', at)) != std::string::npos; ++at) {
        text.replace(at, 3, 1,
                     static_cast<char>(std::strtol(text.substr(at + 1, 2).c_str(), nullptr, 16)));
    }
    return text;
}

} // namespace

Mirror::Mirror(const std::string& url, Variables variables, std::chrono::seconds stall_limit)
    : url_(replaced(url, " ", "%20")), variables_(std::move(variables)), stall_limit_(stall_limit) {
    if (is_absolute_text(url)) {
        directory_ = url;
    } else if (std::string_view path = url_; consume(path, "file:///")) {
        directory_ = (is_windows ? "" : "/") + percent_decoded(std::string(path));
    } else if (!starts_with_any(url_, std::array{"https://", "http://"})) {
        throw UsageError(
            fmt::format("the mirror '{}' is not a directory, or an http, https or file URL",
                        shown()),
            fmt::format("it stands in for {}", nvidia_server));
    }
    url_.erase(url_.find_last_not_of('/') + 1);
}

std::string Mirror::shown(std::string_view path) const {
    if (directory_) {
        return path_text(path.empty() ? *directory_ : *directory_ / std::string(path));
    }
    std::string url = url_;
    const std::size_t host = url.find("//") + 2;
    if (const std::size_t at = url.rfind('@', url.find('/', host));
        at != std::string::npos && at > host) {
        url.erase(host, at + 1 - host);
    }
    return path.empty() ? url : fmt::format("{}/{}", url, path);
}

std::optional<fs::path> Mirror::local_file(const std::string& path) const {
    return directory_ ? std::optional(*directory_ / path) : std::nullopt;
}

Invocation Mirror::curl(const Strings& paths, const Strings& options) const {
    const std::string seconds = std::to_string(stall_limit_.count());
    // Manifests are not signed, so a redirect must not give up TLS.
    Strings words{"curl",
                  "--fail",
                  "--silent",
                  "--show-error",
                  "--globoff",
                  "--location",
                  "--proto-redir",
                  url_.starts_with("https") ? "=https" : "=http,https",
                  "--connect-timeout",
                  seconds,
                  "--speed-limit",
                  "100",
                  "--speed-time",
                  seconds};
    for (const std::string& path : paths) {
        words.insert(words.end(), {"--url", url_ + "/" + percent_encoded(path)});
    }
    append(words, options);
    // Windows also looks for programs in the working directory, which may be a stranger's project.
    return {words, variables_, is_windows ? value_of(variables_, "SystemRoot") : ""};
}

Invocation Mirror::download(const std::string& path, const fs::path& file) const {
    return curl({path}, {"--continue-at", "-", "--output", file.string()});
}

Error Mirror::describe_failure(const std::string& path, const Completion& curl) const {
    if (curl.status == 127) {
        throw Error("downloads need the curl program, and it is not on PATH", "install curl");
    }
    const std::string reason = reason_in(curl);
    const std::string cause = fmt::format("cannot download {}: {}", shown(path), reason);
    const int code = curl.status == http_error
                         ? parse_number(reason.substr(reason.rfind(": ") + 2, 3)).value_or(0)
                         : 0;
    if (code == 404 || code == 410) {
        throw NotFound(
            cause,
            fmt::format("check that the mirror has that file; it stands in for {}", nvidia_server));
    }
    if (curl.status == write_error || curl.status == killed_for_file_size) {
        throw Error(cause, "the disk may be full: free some space, and run the same command again");
    }
    if (is_one_of(curl.status, certificate_errors)) {
        throw Error(cause, std::string("behind a proxy with its own certificate, ") +
                               (is_windows ? "add that to Windows' certificate store"
                                           : "name that in CURL_CA_BUNDLE"));
    }
    if (is_one_of(curl.status, hopeless_errors) ||
        (code / 100 == 4 && code != 408 && code != 429)) {
        throw Error(cause, "check the mirror's URL, and any login that it or your proxy needs");
    }
    return {cause,
            "check the network and https_proxy, or give a --mirror; the same command resumes"};
}

std::string Mirror::read(const std::string& path) const {
    if (directory_) {
        if (const auto text = try_to_read(path)) {
            return *text;
        }
        throw NotFound(fmt::format("cannot read {}", shown(is_folder(*directory_) ? path : "")),
                       "see what the mirror has: cudaenv list --remote --mirror " +
                           shell_word(shown()));
    }
    for (int failures = 1;; ++failures) {
        const Completion answer =
            run_captured(curl({path}, {"--max-filesize", "8000000"}), stall_limit_ * 10);
        if (answer.succeeded()) {
            return answer.output;
        }
        const Error error = describe_failure(path, answer);
        const auto pause = pause_after(failures);
        if (!pause) {
            throw Error(error);
        }
        std::this_thread::sleep_for(*pause);
    }
}

std::optional<std::string> Mirror::try_to_read(const std::string& path) const {
    if (directory_) {
        return read_head(*directory_ / path, 8'000'000);
    }
    const Completion answer =
        run_captured(curl({path}, {"--max-filesize", "8000000"}), stall_limit_);
    return answer.succeeded() ? std::optional(answer.output) : std::nullopt;
}

Strings Mirror::present_among(const Strings& paths) const {
    Strings present;
    if (directory_ || paths.empty()) {
        std::ranges::copy_if(paths, std::back_inserter(present), [&](const std::string& path) {
            return path_exists(local_file(path).value_or(""));
        });
        return present;
    }
    const Completion answer = run_captured(
        curl(paths, {"--head", "--write-out", "\\nstatus %{http_code}\\n"}), stall_limit_);
    Strings statuses;
    for (std::string_view line : split(answer.output, '\n')) {
        if (consume(line, "status ")) {
            statuses.emplace_back(line);
        }
    }
    for (std::size_t at = 0; at < paths.size(); ++at) {
        if (at >= statuses.size() || statuses[at] == "000" || statuses[at] == "401") {
            throw describe_failure(paths[at], answer);
        }
        if (statuses[at] == "200") {
            present.push_back(paths[at]);
        }
    }
    return present;
}

std::string Mirror::list(const std::string& directory) const {
    if (directory_) {
        return join(names_in(*directory_ / directory), " ");
    }
    const Completion answer = run_captured(curl({directory + "/"}, {}), stall_limit_);
    return answer.succeeded() ? answer.output : "";
}

std::uint64_t Mirror::size_of(const std::string& path) const {
    if (directory_) {
        return file_status(*directory_ / path).value_or(FileStatus{}).size;
    }
    constexpr std::string_view field = "content-length:";
    const Completion answer = run_captured(curl({path}, {"--head"}), stall_limit_);
    const std::string head = lower(answer.output);
    const std::size_t at = head.rfind(field);
    if (!answer.succeeded() || at == std::string::npos ||
        contains(head.substr(head.rfind("http/") + 1), "text/html")) {
        return 0;
    }
    const std::string rest = head.substr(at + field.size());
    return parse_size(trim(rest.substr(0, rest.find('\n')))).value_or(0);
}

std::optional<std::chrono::milliseconds> pause_after(int failures) {
    return failures < 4 ? std::optional(std::chrono::milliseconds(250 << failures)) : std::nullopt;
}

std::optional<Error> web_page_instead(std::string_view url, std::string_view content) {
    consume(content, "\xef\xbb\xbf");
    if (!trim(content).starts_with('<')) {
        return std::nullopt;
    }
    return Error(
        fmt::format("{} is a web page, not the file", url),
        "a proxy or a portal probably wants a login: open it in a browser, then try again");
}

} // namespace cudaenv
