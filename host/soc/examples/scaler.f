scaler.sv
