#pragma once

#include "core/request.hpp"
#include "find/components.hpp"
#include "find/host_compiler.hpp"
#include "find/survey.hpp"

#include <map>

namespace cudaenv {

constexpr std::string_view how_to_get_a_toolkit =
    "see which to install: cudaenv recommend; or register yours: cudaenv add PATH";

constexpr std::string_view toolkit_archive = "https://developer.nvidia.com/cuda-toolkit-archive";

/// Words such as "CUDA 12.4 (/usr/local/cuda-12.4)".
std::string describe(const Machine& machine, const Toolkit& toolkit);

/// The command that gets a series, into a place where it is found. `source` is the setting.
std::string how_to_get(const Version& series, const std::string& source);

std::vector<Version> versions_with_compiler(const std::vector<Toolkit>& toolkits);

/// The toolkits and libraries on this machine. Nothing is read until it is asked for, and Python
/// environments only when the standalone places cannot answer.
class Catalog {
public:
    Catalog(const Machine& machine, const Project& project, Variables variables,
            const Settings& settings);

    /// Forgets all that was found, because something was installed or registered since.
    void start_over(const Settings& settings);

    /// From now on, a toolkit's release is read only where the choice depends on it.
    void skip_releases() { skips_releases_ = true; }

    /// The places outside Python environments. Given a series, it may lack the toolkits of others.
    /// The next call may replace it.
    const Survey& standalone(const Version& series = {});

    /// The real root of the toolkit that a path belongs to alone. See `owning_toolkit`.
    std::optional<fs::path> owner_of(std::string_view path);

    /// The g++ of each conda environment that `variables` lead to, and those that `sync` installed.
    const std::vector<HostCompiler>& conda_compilers(const Variables& variables);

    /// The newest comes first.
    std::vector<Toolkit> toolkits();
    /// In the order of their kinds, and then the newest first.
    Libraries libraries(LibraryKinds kinds = library_kinds());
    const std::vector<BrokenToolkit>& broken();

    /// The stores of the user and the site, and the other directories that are searched and that
    /// `install --prefix` has filled.
    Paths stores() const;

    /// What would complete the unusable toolkits beside the link, among those that were looked at.
    Paths awaited_compilers() const;

    /// Whether a request asks for no toolkit, and none was added under its name.
    bool is_for_nothing(const Request& request) const;
    /// The best toolkit for a version or a name.
    std::optional<Toolkit> match(const Request& request);
    /// The toolkit for any request. Throws, with a suggestion, where nothing matches.
    Toolkit find(const Request& request);

    /// The best match that has those components, where `best` lacks some and another has them all.
    Toolkit with_components(const Toolkit& best, const Request& request,
                            const Components& components);

    /// The copy that comes with the toolkit if that matches, or else the best one that suits it.
    std::optional<Library> find_library(const LibraryKind& kind, const Version& wanted,
                                        const Toolkit& toolkit);

    /// The shortest request that finds this toolkit and no other.
    Request request_for(const Toolkit& toolkit);

private:
    const Survey& everything();

    Toolkit find_at(const fs::path& directory);
    Error no_match(const Request& request);

    const Machine& machine_;
    const Project& project_;
    Variables variables_;
    std::vector<Registration> registered_;
    std::string source_;
    bool skips_releases_ = false;
    std::optional<Survey> standalone_;
    std::optional<Survey> everything_;
    /// By `conda_variables`. Hundreds of toolkits may each need a g++ from among these.
    std::map<Variables, std::vector<HostCompiler>> conda_compilers_;
    /// The root that each request led to. Hundreds of environments share a few versions.
    std::map<std::pair<Request::Kind, std::string>, fs::path> matched_roots_;
};

} // namespace cudaenv
