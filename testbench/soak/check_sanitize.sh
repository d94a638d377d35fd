#!/usr/bin/env bash
# check_sanitize.sh CONFORMANCE_FOLDER [CTEST ARG...]: builds everything again in build-sanitize, with
# AddressSanitizer and UBSan, and runs the tests. A report from any process fails it.
set -euo pipefail
cd "$(dirname "$0")/../.."
cmake -S . -B build-sanitize -G Ninja -DPRESIL_SANITIZE=ON -DPRESIL_CONFORMANCE_DIR="$1" >/dev/null
shift
# clang, which loads presil's plugin, has no sanitizer of its own.
ASAN_OPTIONS=verify_asan_link_order=0 cmake --build build-sanitize --parallel "$(nproc)"

reports=$PWD/build-sanitize/reports
rm -rf "$reports" && mkdir "$reports"
# Faults are presil's own to handle, and what is too large must be refused and not reported.
export ASAN_OPTIONS="log_path='$reports/asan':handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
ASAN_OPTIONS+=:allocator_may_return_null=1:verify_asan_link_order=0
# SystemC never frees the names that it makes up.
echo leak:sc_name_gen >build-sanitize/known-leaks
echo leak:sc_strhash_kdup >>build-sanitize/known-leaks
export LSAN_OPTIONS="suppressions='$PWD/build-sanitize/known-leaks':print_suppressions=0"
export UBSAN_OPTIONS="log_path='$reports/ubsan':print_stacktrace=1"

cannot_apply=(
  # The program and the simulator share one namespace here.
  AProgramMayHaveItsOwnSystemC AddressSanitizerBuildsWork short_invalidate_then_memcpy
  # g++ cannot link a host runtime that has clang's checks.
  AUsersProjectBuildsKernels StacksLeadToTheUsersOwnLines RunsAsShown/host_runtime RunsAsShown/install
  # The sanitizer takes much memory, and holds back what is freed.
  '^Soak' StreamsInConstantMemory
)
status=0
ctest --test-dir build-sanitize --output-on-failure --no-tests=error -j "$(nproc)" \
  -E "$(IFS='|' && echo "${cannot_apply[*]}")" "$@" || status=$?
# GTKWave's library overruns on the damaged files of a test, which is why it has a process of its own.
{ grep -rlZ 'SUMMARY: .*/gtkwave/' "$reports" || true; } | xargs -0 -r rm
if [[ -n $(ls "$reports") ]]; then
  grep -h -r -e SUMMARY -e WARNING "$reports" | sed 's/^==[0-9]*==//' | sort | uniq -c
  echo "check sanitize: the reports are in $reports"
  exit 1
fi
exit $status
