// Random layers, with their data. Goldens of random tests depend on every draw, so none may change.
#pragma once

#include "models/fpga/layers/command.h"
#include "sim/board/stimulus/job.h"

namespace presil::fpga::stimulus {

struct LayerJob {
  LayerCommand command;
  bool restarts_scale = true;
};

// Its image has at most that many elements, and it needs memory_for(elements) bytes.
LayerJob random_layer(Random& random, Interface interface, std::size_t elements);

// Fills its inputs. `memory` is the byte at memory_base.
void fill_inputs(Random& random, const LayerJob& job, std::byte* memory);

// The command comes last.
std::vector<RegisterWrite> writes_of(const LayerJob& job);

}  // namespace presil::fpga::stimulus
