#!/usr/bin/env bash
# slurm_test.sh BUILD: `presil regress --slurm` against a one-node Slurm of its own. The daemons run
# in a network namespace that has only loopback, and in a process namespace that ends with the test.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [[ ${2:-} != inside ]]; then
  spaces=(--net --uts --pid --fork --kill-child --mount-proc)
  ((EUID == 0)) || spaces+=(--map-root-user)
  if ! unshare "${spaces[@]}" true; then
    echo "skipped: this user may not make namespaces"
    exit 77
  fi
  exec unshare "${spaces[@]}" "$0" "$1" inside
fi

build=$1
# shellcheck source=testbench/support/commands_of.sh
. "$(dirname "$0")/../support/commands_of.sh"
top=$(mktemp -d)
trap 'status=$?; ((status == 0)) || tail -n 20 "$top"/*.log; rm -rf "$top"' EXIT
ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo gives no IPv4 to a host that has only 127.0.0.1
hostname localhost

fail() {
  echo "FAILED: $*"
  exit 1
}

await() {
  local deadline=$((SECONDS + 60))
  while ((SECONDS < deadline)); do
    "$@" && return
    sleep 0.1
  done
  fail "waited in vain for: $*"
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

start_slurm() {
  export SLURM_CONF=$top/slurm.conf
  cat >"$SLURM_CONF" <<EOF
ClusterName=presil
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$top/munge.socket
StateSaveLocation=$top/state
SlurmdSpoolDir=$top/spool
SlurmctldPidFile=$top/slurmctld.pid
SlurmdPidFile=$top/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=3 State=UNKNOWN
PartitionName=sim Nodes=localhost Default=YES State=UP
PartitionName=unlisted Nodes=localhost Hidden=YES State=UP
EOF
  chmod 755 "$top"
  mungekey --create --keyfile="$top/munge.key"
  munged --foreground --key-file="$top/munge.key" --socket="$top/munge.socket" \
    --pid-file="$top/munged.pid" --seed-file="$top/munged.seed" >"$top/munged.log" 2>&1 &
  await test -S "$top/munge.socket"
  slurmctld -D >"$top/slurmctld.log" 2>&1 &
  slurmd -D -N localhost >"$top/slurmd.log" 2>&1 &
  await node_is_idle
}

# Each test's name, verdict and failure text.
verdicts() { sed -E 's/ time="[0-9.]+"//; s|/out-[a-z]+|/out|g' "$1/junit.xml"; }

start_slurm
work="$top/a 'b' %j \$(touch hit)"
mkdir "$work"
cd "$work"
ln -s "$build/tests/rtl-faulty.so" "$build/examples/sines-v2" .
cat >test.sh <<'EOF'
echo "$PRESIL_SEED" >>ran
if [ "$PRESIL_SEED" = 2 ] && [ -e block ]; then
  echo "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" >task.new && mv task.new task
  sleep 600
fi
exec ./sines-v2
EOF
cat >s.toml <<'EOF'
boards = "v2"
engines = "rtl"
rtl = "rtl-faulty.so"
[[test]]
name = "random; $(touch hit)"
random = 8
seeds = "1..3"
[[test]]
name = "script"
program = ["sh", "test.sh"]
seeds = "1..3"
EOF
regress=("$build/bin/presil" regress s.toml)
on_slurm=("${regress[@]}" --slurm --out out-slurm -j 3)

echo "== The goldens are those of a local run"
"${regress[@]}" --out out-local --update
mv s.golden.toml local.golden.toml
"${on_slurm[@]}" --update --sbatch=--time=10
cmp s.golden.toml local.golden.toml

echo "== So are the failures"
! FAULT=2 "${regress[@]}" --out out-local || fail "the fault passed"
! FAULT=2 "${on_slurm[@]}" || fail "the fault passed on Slurm"
diff <(verdicts out-local) <(verdicts out-slurm)
grep -q 'tests="6" failures="3"' out-slurm/junit.xml
[[ $(grep -c '<svg' out-slurm/report.html) == 3 ]] || fail "no drawings"

echo "== A killed task fails its tests, and --resume runs only those"
touch block
"${on_slurm[@]}" >killed.txt &
await test -e task
scancel --signal=KILL --full "$(cat task)"
! wait $! || fail "a killed task passed"
grep -A1 "its Slurm task ended first: 1 test" killed.txt | grep script/v2/rtl/2
rm block ran task
"${on_slurm[@]}" --resume | grep "6 passed, 0 failed"
[[ $(cat ran) == 2 ]] || fail "it ran $(cat ran)"

echo "== A requeued task counts once, also in a hidden partition and under the user's filters"
rm ran
touch block
SQUEUE_PARTITION=sim "${regress[@]}" --slurm -j 1 --sbatch=--partition=unlisted >requeued.txt &
await test -e task
rm block
scontrol requeuehold "$(cat task)"
sleep 7 # longer than the runner waits for a job that has left the queue
scontrol update JobId="$(cat task)" StartTime=now
scontrol release "$(cat task)"
wait $! || fail "a requeued run failed: $(cat requeued.txt)"
[[ $(xargs <ran) == "1 2 2 3" ]] || fail "it ran $(xargs <ran)"
rm task

for signal in TERM KILL; do
  echo "== After SIG$signal to the runner, no job is left beside the resumed run"
  touch block
  "${on_slurm[@]}" &
  await test -e task
  kill "-$signal" $!
  ! wait $! || fail "an interrupted run passed"
  [[ $signal == KILL ]] || await queue_is_empty
  rm block task
  "${on_slurm[@]}" --resume | grep "6 passed, 0 failed"
  await queue_is_empty
done

echo "== The manual's command"
cp s.toml nightly.toml
cp s.golden.toml nightly.golden.toml
command=$(commands_of docs/regress.md)
PATH=$build/bin:$PATH bash -ec "$command" | grep "6 passed, 0 failed"

echo "== sbatch's refusal is shown"
! "${on_slurm[@]}" --sbatch=--partition=none 2>refused.txt || fail "a refused job passed"
grep -i "sbatch failed.*partition" refused.txt
[[ -z $(find "$top" -name hit) ]] || fail "a name was run as a command"
