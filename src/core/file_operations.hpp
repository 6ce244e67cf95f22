#pragma once

// The functions of fs that touch files. Few sources need them, and they are slow to compile.

#include "core/path.hpp"

#ifndef CUDAENV_STD_FILESYSTEM
#include <boost/filesystem/operations.hpp>
#endif

namespace cudaenv {

#ifdef CUDAENV_STD_FILESYSTEM
using FileErrorCode = std::error_code;
#else
using FileErrorCode = boost::system::error_code;
#endif

} // namespace cudaenv
