#!/usr/bin/env bash
# Tests sweep.sbatch on a disposable one-node Slurm cluster, which runs in a temporary
# directory and in a network namespace that has only loopback. Run it as root, with
# Debian's slurmctld, slurmd, slurm-client, munge and iproute2 installed.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

if [[ ${1:-} != --isolated ]]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  go build -C "$here/.." -o "$work/qneuron" ./cmd/qneuron
  unshare --net "$here/test.sh" --isolated "$work"
  exit
fi

work=$2
cd "$work"
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo takes IPv4 to be absent
export QNEURON=$work/qneuron SLURM_CONF=$work/slurm.conf XDG_CACHE_HOME=$work/cache

fail() {
  echo "FAIL: $1" >&2
  tail -n 20 ./*.log >&2
  exit 1
}

# wait_until DESCRIPTION COMMAND... waits up to two minutes for the command to succeed.
wait_until() {
  local deadline=$((SECONDS + 120))
  while ((SECONDS < deadline)); do
    "${@:2}" 2>/dev/null && return
    sleep 0.2
  done
  fail "timed out waiting for $1"
}

node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
has_saved_trial() { (($(wc -l <"$1") > 1)); }

cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=test Nodes=localhost Default=YES
CONF

daemons=()
stop_daemons() {
  timeout 10 scancel --partition=test || true
  kill "${daemons[@]}" || true
  wait
}
trap stop_daemons EXIT
mkdir state spool
chmod 755 .
mungekey --create --keyfile=munge.key
munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munged.pid" --seed-file="$work/munged.seed" 2>munged.log &
daemons+=($!)
wait_until munged test -S munge.socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D -N localhost 2>slurmd.log &
daemons+=($!)
wait_until "the node" node_is_idle

sweep=(measure sine --lambda "1,2" --inputs 16 --trials 40 --seed 7)
submit_shards() { sbatch --parsable --array="$1" "$here/sweep.sbatch" shards 4 "${sweep[@]}"; }
expect_merge_error() {
  local message
  message=$("$QNEURON" capacity merge "${@:2}" 2>&1) && fail "an incomplete merge succeeded"
  [[ $message == *"$1"* ]] || fail "expected '$1', got '$message'"
}

# Shard 1 is killed part of the way through, and shard 2 is never submitted.
job=$(submit_shards 1)
wait_until "a saved trial" has_saved_trial shards/shard-1.jsonl
scancel --batch --signal=KILL "$job"
submit_shards 0,3 >/dev/null
wait_until "the first array" queue_is_empty
expect_merge_error "shard 1/4 is unfinished" shards/*.jsonl
expect_merge_error "missing shards: 2 " shards/*.jsonl

submit_shards 1,2 >/dev/null
wait_until "the second array" queue_is_empty
grep -q resuming qneuron-*_1.log || fail "shard 1 did not resume"
expect_merge_error "shard 0/4 is duplicated" shards/*.jsonl shards/shard-0.jsonl

"$QNEURON" capacity merge shards/*.jsonl --json -o merged.json
"$QNEURON" capacity "${sweep[@]}" --json -o direct.json 2>direct.log
cmp merged.json direct.json || fail "the merge differs from the result of one machine"
echo "PASS: a killed and resumed job array on $(sinfo --version) gives the one-machine result"
