#pragma once

#include "machine/loader_posix.hpp"

namespace cudaenv {

/// Adds what the PCI bus, nvidia-smi, Fabric Manager and the loader say.
void probe_driver(HardwareFacts& hardware, const Machine& machine, const Variables& variables,
                  const Loader& loader);

} // namespace cudaenv
