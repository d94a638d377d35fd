#include "models/base/context.h"

#include <systemc>

namespace presil {

Context::Context() : kernel_(std::make_unique<sc_core::sc_simcontext>()) {
  activate();
  // Standard output belongs to the user's program.
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                          sc_core::SC_DO_NOTHING);
}

Context::~Context() {
  activate();
  kernel_.reset();
  sc_core::sc_curr_simcontext = nullptr;
}

void Context::activate() { sc_core::sc_curr_simcontext = kernel_.get(); }

}  // namespace presil
