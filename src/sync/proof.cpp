#include "sync/proof.hpp"

#include "platform/files.hpp"

namespace cudaenv {
namespace {

std::optional<fs::path> mark_of(const Machine& machine, const Stack& stack) {
    const fs::path nvcc = stack.required_toolkit().nvcc.value_or("");
    const FileStatus status = file_status(nvcc).value_or(FileStatus{});
    const auto& compiler = stack.compiler.substitute;
    // Hosts that share a home may have different GPUs, so each has its own mark.
    const std::string key = fmt::format("{} {} {} {} {}", machine.host_name(), nvcc, status.size,
                                        status.modified_ns, compiler ? compiler->cxx : fs::path());
    return machine.cache_directory
               ? std::optional(*machine.cache_directory / proofs_name / stable_hash(key))
               : std::nullopt;
}

} // namespace

bool needs_proof(const Machine& machine, const Stack& stack) {
    const auto mark = mark_of(machine, stack);
    return mark && !path_exists(*mark) && can_create_in(mark->parent_path());
}

void note_proof(const Machine& machine, const Stack& stack) {
    if (const auto mark = mark_of(machine, stack); mark && can_create_in(mark->parent_path())) {
        make_folders(mark->parent_path());
        replace_file(*mark, "");
    }
}

} // namespace cudaenv
