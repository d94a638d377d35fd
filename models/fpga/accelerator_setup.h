// What an Accelerator is made from.
#pragma once

#include <exception>
#include <memory>
#include <systemc>

#include "models/fpga/core.h"
#include "models/fpga/observer.h"
#include "models/fpga/params.h"

namespace presil::fpga {

// An observer that is called inside SystemC's processes and transactions, as things happen.
class Listener : public Observer {
 public:
  // The core threw this. Its operation ends with a bus error.
  virtual void on_exception(std::exception_ptr exception) = 0;
};

struct AcceleratorSetup {
  Params params;
  std::unique_ptr<Core> core;
  std::shared_ptr<Listener> listener;
  // The core reaches memory by DMI alone, and meets a bus error where that is refused. RTL and the
  // recorder need this, since they look beyond the operands and cannot wait for a transaction.
  bool dmi_only = false;
  // Whoever clocks a ClockedCore notifies this when the running operation has ended.
  const sc_core::sc_event* operation_ended = nullptr;
};

}  // namespace presil::fpga
