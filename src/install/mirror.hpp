#pragma once

#include "core/error.hpp"
#include "install/recipe.hpp"
#include "platform/process.hpp"

namespace cudaenv {

constexpr std::string_view nvidia_server = "https://developer.download.nvidia.com/compute";

/// The server has no such file.
class NotFound : public Error {
public:
    using Error::Error;
};

/// NVIDIA's server or a copy of it, reached through the curl program, or read in place where it
/// is a directory. Paths are relative to it.
class Mirror {
public:
    /// `url` is http, https or file, or an absolute path. Throws `UsageError`.
    Mirror(const std::string& url, Variables variables, std::chrono::seconds stall_limit);

    /// The address of the mirror, or of a file on it, for messages. It has no password in it.
    std::string shown(std::string_view path = "") const;

    bool is_nvidias() const { return url_ == nvidia_server; }
    /// The file itself, where the mirror is a directory.
    std::optional<fs::path> local_file(const std::string& path) const;

    /// Reads a small file, and tries again after a passing fault. Throws `NotFound` or `Error`.
    std::string read(const std::string& path) const;
    /// Reads a small file in one attempt, since few mirrors have it.
    std::optional<std::string> try_to_read(const std::string& path) const;
    /// The paths that exist on the mirror. Throws if the server does not answer.
    Strings present_among(const Strings& paths) const;
    /// Text with the names in a directory. Empty where the server does not list it.
    std::string list(const std::string& directory) const;
    /// A file's size, or zero where the server does not say.
    std::uint64_t size_of(const std::string& path) const;

    /// The curl command that appends to `file` what it still lacks.
    Invocation download(const std::string& path, const fs::path& file) const;
    /// Throws for a failure that another attempt cannot mend, and otherwise describes it.
    Error describe_failure(const std::string& path, const Completion& curl) const;

private:
    Invocation curl(const Strings& paths, const Strings& options) const;

    std::string url_;
    std::optional<fs::path> directory_;
    Variables variables_;
    std::chrono::seconds stall_limit_;
};

/// How long to wait after that many attempts in a row have brought nothing. It is absent when it is
/// time to give up.
std::optional<std::chrono::milliseconds> pause_after(int failures);

/// The error for a web page in the place of a file, if `content` starts like one.
std::optional<Error> web_page_instead(std::string_view url, std::string_view content);

/// One file's download, through as many runs of curl as it takes. It never blocks.
class Download {
public:
    Download(const Mirror& mirror, const Part& part, fs::path file);

    /// Says whether the file is whole. Throws on giving up.
    bool advance();
    std::uint64_t bytes() const;

private:
    void take_failure(const Completion& curl);

    const Mirror& mirror_;
    const Part& part_;
    fs::path file_;
    std::unique_ptr<Child> curl_;
    std::chrono::steady_clock::time_point next_attempt_;
    std::uint64_t most_bytes_;
    int attempts_ = 0;
    int failures_ = 0;
};

} // namespace cudaenv
