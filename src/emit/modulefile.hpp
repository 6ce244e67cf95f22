#pragma once

#include "plan/plan.hpp"

namespace cudaenv {

/// What one modulefile does.
struct Module {
    /// "cuda", or a library's key. Only one module of a family can be loaded.
    std::string family;
    std::string version;
    std::string description;
    Plan plan;
    /// It refuses to load on a node that lacks one of these.
    Paths requirements;
    /// It only warns of these, because a job that runs a program needs none of them.
    Paths compilers = {};
};

/// `header` becomes a comment at the top.
std::string as_lua(const Module& module, const std::string& header);
std::string as_tcl(const Module& module, const std::string& header);

} // namespace cudaenv
