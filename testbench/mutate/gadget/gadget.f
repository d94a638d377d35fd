gadget.v
