presil_fuzzer(recording SOURCES fuzz_recording.cpp RUNS 5000
              COVERS recording_text trace_events trace_recording)
presil_fuzzer(printf SOURCES fuzz_printf.cpp RUNS 100000 COVERS device_printf)
