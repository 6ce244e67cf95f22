#include "cli/common.hpp"

namespace cudaenv {

int run_modulefiles(Session& /*session*/, const Arguments& /*arguments*/) {
    throw Error("modulefiles works only on Linux", "for a script, use: cudaenv env");
}

} // namespace cudaenv
