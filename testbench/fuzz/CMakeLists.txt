presil_fuzzer(recording SOURCES fuzz_recording.cpp RUNS 5000
              COVERS sim_cli_recordings_text traces_events traces_recording)
presil_fuzzer(printf SOURCES fuzz_printf.cpp RUNS 100000 COVERS host_printf)
