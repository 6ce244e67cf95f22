#include "project/readers/readers.hpp"

namespace cudaenv {

void read_conda_environment(ProjectReading& reading, const fs::path& file,
                            const std::string& text) {
    // An environment file can have any name, so most YAML files that come here are something else.
    if (!contains("\n" + text, "\ndependencies:") &&
        !file.filename().string().starts_with("environment")) {
        return;
    }
    const Node environment = yaml_tree(text);
    std::string channel;
    for (const Node& each : environment["channels"].children) {
        channel = channel.empty() && cuda_in_tag(each.text) ? each.text : channel;
    }
    for (const Node& entry : environment["dependencies"].elements()) {
        if (entry.text.starts_with('*')) {
            throw Error(
                fmt::format("line {} has a YAML alias, which cudaenv does not follow", entry.line),
                "");
        }
    }
    Packages packages;
    PipInput pip(reading);
    for (const Node& entry : environment["dependencies"].children) {
        if (auto package = conda_package(entry.text)) {
            const bool takes_channel = package->index.empty() && package->name.starts_with("cuda");
            package->index = takes_channel ? channel : package->index;
            package->file = file;
            package->line = entry.line;
            packages.push_back(*package);
        }
        for (const Node& line : (entry.key == "pip" ? entry : entry["pip"]).children) {
            pip.read_line(file, line.line, line.text);
        }
    }
    append(packages, pip.finish());
    reading.add(packages, Clue::Rank::manifest);
}

} // namespace cudaenv
